// The reasons that an hour of a GPU can be put down to, in the order that they are stacked.
import type { Operator } from "../../api/clients";

export type GpuUse = NonNullable<Operator<"Finding">["use"]>;

export interface Use {
  name: string;
  colour: string;
  meaning: string;
}

const use = (name: string, colour: string, meaning: string): Use => ({ name, colour, meaning });

export const USES: Record<GpuUse, Use> = {
  paid: use("Paid", "green-6", "A customer’s lease was running, and was billed."),
  paid_standby: use("Paid standby", "green-3", "Stopped inside a fixed term: held, and billed."),
  free_of_charge: use("Free of charge", "teal-4", "A customer’s lease at a price of zero."),
  internal: use("Internal", "violet-6", "Your own accounts’ work. It never counts as paid."),
  maintenance: use("Maintenance", "violet-3", "Your own tests and repairs. Never counted as paid."),
  starting: use("Starting", "blue-6", "Held by a lease that had not yet been handed over."),
  releasing: use("Releasing", "blue-3", "Being wiped after a lease."),
  impaired: use("Impaired", "orange-7", "Held by a lease, but not working as it should."),
  unsold: use("Unsold", "default-border", "On sale, and nobody bought it."),
  no_offer: use("No offer", "dimmed", "Healthy, but no offer on sale fitted it."),
  cordoned: use("Cordoned", "yellow-3", "Staff had closed its node to new leases."),
  off_sale: use("Off sale", "yellow-5", "Held back by the configuration."),
  not_joined: use("Not joined", "yellow-8", "In the inventory, but its node had not joined."),
  offline: use("Offline", "red-6", "Its node was not reporting."),
  node_fault: use("Node fault", "red-3", "Its node reported a fault that stops sales."),
  missing: use("Missing", "red-8", "Its node no longer saw the GPU."),
  quarantined: use("Quarantined", "orange-4", "Set aside after a fault or a failed wipe."),
  foreign_workload: use("Foreign workload", "teal-8", "In use by something that is not a lease."),
};

/** The reasons that have any of the hours, with their hours. */
export function usesOf({ uses }: Operator<"CapacityFigures">) {
  return Object.entries(USES)
    .map(([id, use]) => ({ ...use, id, hours: uses[id] ?? "0" }))
    .filter(({ hours }) => Number(hours) > 0);
}
