// How a fleet narrows from the GPUs that were delivered to those that are at work.

export const LEVELS = [
  { level: "delivered", meaning: "in the fleet or its inventory", colour: "gray-5" },
  { level: "healthy", meaning: "reporting, with no problem", colour: "green-5" },
  { level: "reserved", meaning: "held by a lease", colour: "violet-4" },
  { level: "active", meaning: "running a lease", colour: "blue-6" },
] as const;
