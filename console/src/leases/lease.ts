// Facts that follow from a lease's fields.
import type { Tenant } from "../api/clients";
import { meterFacts, TERM_NAMES } from "../billing/terms";
import { formatPrice } from "../format/money";
import { formatBytes, formatGpus } from "../format/quantity";
import { formatDate, formatTime } from "../format/time";
import { canLend, CLASS_NAMES, describeLending } from "./isolation";
import { PRODUCT_NAMES } from "./products";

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

/** Whether it is a reservation that has not yet taken its GPUs. */
export function isBooked({ state, booking }: Lease): boolean {
  return state === "reserved" && booking !== null;
}

/** Whether it is in the queue or booked, as it may be for hours or months. */
export function isWaiting(lease: Lease): boolean {
  return lease.state === "queued" || isBooked(lease);
}

export function isStarting(lease: Lease): boolean {
  return ["reserved", "provisioning", "verifying"].includes(lease.state) && !isBooked(lease);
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

/** The notice that it has been given, until that is carried out. */
export function noticeOf(lease: Lease): Lease["interruption"] {
  return isEnding(lease) || lease.state === "stopped" ? null : lease.interruption;
}

export function describeGpus({ gpu_count, gpu_model, offer, nodes, member_of }: Lease): string {
  // The model is not known until it is placed.
  const each = `${formatGpus(gpu_count)} × ${gpu_model || offer}`;
  return nodes > 1 && !member_of ? `${nodes} nodes of ${each}` : each;
}

const INTERRUPTIONS = { reclaimed: "Ends", maintenance: "Stops", reboot: "Restarts" };

/** What is next for it, in a few words for a list. Null if nothing is planned. */
export function describeNext(lease: Lease): string | null {
  const { queue, booking } = lease;
  const notice = noticeOf(lease);
  if (notice) return `${INTERRUPTIONS[notice.cause]} ${formatTime(notice.at)}`;
  if (queue) return `Number ${queue.position}, until ${formatTime(queue.until)}`;
  return booking && isBooked(lease) ? `Starts ${formatTime(booking.starts_at)}` : null;
}

/** Null on demand, and once the lease is over. */
export function describeRental(lease: Lease): string | null {
  const { rental, term } = lease;
  if (isFinal(lease)) return null;
  if (term === "interruptible") return TERM_NAMES[term];
  if (!rental?.ends_at) return null;
  const verb = rental.ended ? "Term ended" : rental.auto_renew ? "Renews" : "Term ends";
  return `${verb} ${formatDate(rental.ends_at)}`;
}

/** What a lease was sold as, for a list of facts. */
export function termsOf(lease: Lease) {
  const { offer, product, isolation, share, billed_by, term, meters, currency } = lease;
  return {
    Offer: offer,
    Product: PRODUCT_NAMES[product],
    Term: term === "interruptible" && "Interruptible: it may be terminated at short notice",
    Isolation: product === "pod" && CLASS_NAMES[isolation],
    "GPU memory": share && formatBytes(share.memory_bytes),
    "GPU time": share && canLend(isolation) && describeLending(share.lends_idle_time),
    Billed: billed_by === "minute" && "By the minute: each run is rounded up",
    ...meterFacts(meters, currency),
  };
}
