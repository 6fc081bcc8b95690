// The isolation classes. All but `dedicated` sell shares: eighths of one GPU.
import type { Tenant } from "../api/clients";

export type Isolation = Tenant<"Offer">["isolation"];

export const CLASS_NAMES: Record<Isolation, string> = {
  dedicated: "Dedicated",
  mig: "MIG",
  enforced: "Enforced",
  cooperative: "Cooperative",
  team: "Team",
};

export const CLASS_OPTIONS = Object.entries(CLASS_NAMES).map(([value, label]) => ({
  value,
  label,
}));

/** Null is the class of a GPU that nothing holds. */
export function isShare(isolation: Isolation | null): isolation is Exclude<Isolation, "dedicated"> {
  return isolation !== null && isolation !== "dedicated";
}

/** MIG's hardware partitions have no idle time to lend. */
export function canLend(isolation: Isolation): boolean {
  return isShare(isolation) && isolation !== "mig";
}

export function describeLending(lends: boolean): string {
  return lends ? "May use time that its neighbours leave idle" : "Never uses more than its part";
}
