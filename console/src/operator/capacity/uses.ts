// The reasons that an hour of a GPU can be put down to, in the order that they are stacked.
import type { Operator } from "../../api/clients";

export type GpuUse = NonNullable<Operator<"Finding">["use"]>;

export interface Use {
  name: string;
  colour: string;
  meaning: string;
}

const reason = (name: string, colour: string, meaning: string): Use => ({ name, colour, meaning });

export const USES: Record<GpuUse, Use> = {
  paid: reason("Paid", "green-6", "A customer’s lease was running, and was billed."),
  paid_standby: reason("Paid standby", "green-3", "Stopped inside a fixed term: held, and billed."),
  free_of_charge: reason("Free of charge", "teal-4", "A customer’s lease at a price of zero."),
  internal: reason("Internal", "violet-6", "Your own accounts’ work. It never counts as paid."),
  maintenance: reason(
    "Maintenance",
    "violet-3",
    "Your own tests and repairs. Never counted as paid.",
  ),
  starting: reason("Starting", "blue-6", "Held by a lease that had not yet been handed over."),
  releasing: reason("Releasing", "blue-3", "Being wiped after a lease."),
  impaired: reason("Impaired", "orange-7", "Held by a lease, but not working as it should."),
  unsold: reason("Unsold", "default-border", "On sale, and nobody bought it."),
  promised: reason("Promised", "blue-8", "Idle before a reservation, or kept for a queued order."),
  spare: reason("Spare", "teal-6", "Kept off sale as headroom."),
  no_offer: reason("No offer", "dimmed", "Healthy, but no offer on sale fitted it."),
  cordoned: reason("Cordoned", "yellow-3", "Staff had closed its node to new leases."),
  off_sale: reason("Off sale", "yellow-5", "Held back by the configuration."),
  not_joined: reason("Not joined", "yellow-8", "In the inventory, but its node had not joined."),
  offline: reason("Offline", "red-6", "Its node was not reporting."),
  node_fault: reason("Node fault", "red-3", "Its node reported a fault that stops sales."),
  missing: reason("Missing", "red-8", "Its node no longer saw the GPU."),
  quarantined: reason("Quarantined", "orange-4", "Set aside after a lease left it in use."),
  repair: reason("Repair", "pink-5", "Off sale until it passed validation."),
  foreign_workload: reason(
    "Foreign workload",
    "teal-8",
    "In use by something that is not a lease.",
  ),
};

/** The reasons that have any of the hours, with their hours. */
export function usesOf({ uses }: Operator<"CapacityFigures">) {
  return Object.entries(USES)
    .map(([id, use]) => ({ ...use, id, hours: uses[id] ?? "0" }))
    .filter(({ hours }) => Number(hours) > 0);
}
