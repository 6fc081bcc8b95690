// A lease's fixed term or reserved period: when it ends, and what is held for it.
import { TERM_NAMES } from "../billing/terms";
import { Facts } from "../display/Panel";
import { When } from "../display/When";
import { isZero } from "../format/decimal";
import { formatExactMoney, formatMoney } from "../format/money";
import { formatTime } from "../format/time";
import { isBooked, isFinal, type Lease } from "./lease";

/** Nothing, for a lease on demand. */
export function RentalFacts({ lease }: { lease: Lease }) {
  const { rental, currency, kept_until } = lease;
  if (!rental) return null;
  const { periods, ends_at } = rental;
  const booking = isBooked(lease) ? lease.booking : null;
  const over = rental.ended || isFinal(lease);
  const money = (amount: string) => !isZero(amount) && formatMoney(amount, currency);
  const bought = periods.map(({ term, price_per_gpu_hour }, index) => (
    <div key={index}>
      {TERM_NAMES[term]} at {formatExactMoney(price_per_gpu_hour, currency)} per GPU-hour
    </div>
  ));
  return (
    <Facts
      facts={{
        [periods.length > 1 ? "Terms" : "Term"]: bought.length > 0 && bought,
        Starts: booking ? formatTime(booking.starts_at) : !ends_at && !over && "At hand-over",
        Ends: ends_at && !over && (
          <>
            {formatTime(ends_at)} (<When time={ends_at} />)
          </>
        ),
        Ended:
          over && lease.state !== "failed" && ends_at && formatTime(endOf(ends_at, lease.ended_at)),
        "Grace period": rental.ended && kept_until && `Until ${formatTime(kept_until)}`,
        Renews:
          !over &&
          lease.term !== "reserved" &&
          (rental.auto_renew ? "Automatically, an hour before it ends" : "No"),
        Held: money(rental.held),
        "Free to cancel": booking && isZero(rental.early_end_fee) && describeFreedom(booking),
        [booking ? "Cancellation fee" : "Early-end fee"]: money(rental.early_end_fee),
      }}
    />
  );
}

function describeFreedom({ risk, free_to_cancel_until }: NonNullable<Lease["booking"]>) {
  if (risk) return "While it is at risk";
  return free_to_cancel_until && `Until ${formatTime(free_to_cancel_until)}`;
}

function endOf(termEnds: string, leaseEnded: string | null): number {
  return Math.min(Date.parse(termEnds), leaseEnded ? Date.parse(leaseEnded) : Infinity);
}
