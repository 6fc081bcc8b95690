// Facts that follow from a lease's fields.
import type { Tenant } from "../api/clients";
import { meterFacts } from "../billing/terms";
import { formatPrice } from "../format/money";
import { formatBytes, formatGpus } from "../format/quantity";
import { formatDate } from "../format/time";
import { canLend, CLASS_NAMES, describeLending } from "./isolation";

export type Lease = Tenant<"Lease">;
export type LeaseState = Lease["state"];

export const LEASE_STATES: LeaseState[] = [
  "queued",
  "reserved",
  "provisioning",
  "verifying",
  "active",
  "impaired",
  "stopped",
  "releasing",
  "ended",
  "failed",
];

export function isStarting({ state }: Lease): boolean {
  return ["queued", "reserved", "provisioning", "verifying"].includes(state);
}

/** Whether the customer has the pod, and its meter is open. */
export function isDelivered({ state }: Lease): boolean {
  return state === "active" || state === "impaired";
}

export function isFinal({ state }: Lease): boolean {
  return state === "ended" || state === "failed";
}

/** Whether it is over, or is being wiped. */
export function isEnding(lease: Lease): boolean {
  return isFinal(lease) || lease.state === "releasing";
}

export function hourlyCost(lease: Lease): string {
  return formatPrice(lease.price_per_hour, lease.currency);
}

export function describeGpus(lease: Lease): string {
  return `${formatGpus(lease.gpu_count)} × ${lease.gpu_model}`;
}

/** Null on demand, and once the lease is over. */
export function describeRental(lease: Lease): string | null {
  const { rental } = lease;
  if (!rental?.ends_at || isFinal(lease)) return null;
  const verb = rental.ended ? "Term ended" : rental.auto_renew ? "Renews" : "Term ends";
  return `${verb} ${formatDate(rental.ends_at)}`;
}

/** What a lease was sold as, for a list of facts. */
export function termsOf({ offer, isolation, share, billed_by, meters, currency }: Lease) {
  return {
    Offer: offer,
    Isolation: CLASS_NAMES[isolation],
    "GPU memory": share && formatBytes(share.memory_bytes),
    "GPU time": share && canLend(isolation) && describeLending(share.lends_idle_time),
    Billed: billed_by === "minute" && "By the minute: each run is rounded up",
    ...meterFacts(meters, currency),
  };
}
