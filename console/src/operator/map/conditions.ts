// What the map says about a GPU: its own state, seen together with its node's.
import {
  Check,
  CircleSlash,
  CircleX,
  LifeBuoy,
  ShieldAlert,
  TriangleAlert,
  User,
  WifiOff,
  Wrench,
  type LucideIcon,
} from "lucide-react";
import type { Operator } from "../../api/clients";

export type MapNode = Operator<"MapNode">;
export type MapGpu = Operator<"MapGpu">;
export type Condition = MapGpu["state"] | "off_sale" | "silent";

interface Wording {
  label: string;
  meaning: string;
  icon: LucideIcon;
  colour: string;
}

export const CONDITIONS: Record<Condition, Wording> = {
  leased: {
    label: "Leased",
    meaning: "A lease holds it, or a share of it.",
    icon: User,
    colour: "blue",
  },
  free: { label: "Free", meaning: "It is healthy, and can be sold.", icon: Check, colour: "green" },
  spare: {
    label: "Spare",
    meaning: "It is kept off sale as headroom, to stand in for one that fails.",
    icon: LifeBuoy,
    colour: "teal",
  },
  off_sale: {
    label: "Off sale",
    meaning: "Nothing holds it, but its node takes no new leases.",
    icon: CircleSlash,
    colour: "gray",
  },
  busy: {
    label: "Busy",
    meaning: "Something that is not a lease is using it.",
    icon: TriangleAlert,
    colour: "yellow",
  },
  quarantined: {
    label: "Quarantined",
    meaning: "A lease left it in use. It goes back on sale once it is seen empty.",
    icon: ShieldAlert,
    colour: "violet",
  },
  repair: {
    label: "Repair",
    meaning: "It is off sale until it passes validation.",
    icon: Wrench,
    colour: "pink",
  },
  missing: {
    label: "Missing",
    meaning: "The driver no longer shows it.",
    icon: CircleX,
    colour: "red",
  },
  silent: {
    label: "Silent",
    meaning: "Its node is not reporting, so its health is unknown.",
    icon: WifiOff,
    colour: "orange",
  },
};

export const ALL_CONDITIONS = Object.keys(CONDITIONS) as Condition[];

export function conditionOf(
  node: Pick<MapNode, "online" | "off_sale_reasons">,
  gpu: Pick<MapGpu, "state">,
): Condition {
  if (!node.online) return "silent";
  if (gpu.state === "free" && node.off_sale_reasons.length > 0) return "off_sale";
  return gpu.state;
}

export function heldEighths(gpu: MapGpu): number {
  return gpu.holders.reduce((held, holder) => held + holder.eighths, 0);
}

export function countConditions(nodes: MapNode[]): Record<Condition, number> {
  const counts = Object.fromEntries(ALL_CONDITIONS.map((condition) => [condition, 0]));
  const tally = counts as Record<Condition, number>;
  for (const node of nodes) for (const gpu of node.gpus) tally[conditionOf(node, gpu)]++;
  return tally;
}
