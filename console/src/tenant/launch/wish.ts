// The part of the launch form that decides where an order goes, when, and at what price.
import { secondsOfPeriod } from "../../billing/costs";
import { isFixedTerm, type Term } from "../../billing/terms";
import { positiveAmount } from "../../forms/rules";
import { isShare } from "../../leases/isolation";
import type { Closeness, Wish } from "../../leases/placement";
import { isMachine } from "../../leases/products";
import { priceOn, type Offer } from "../storefront/offers";
import { sent, typed } from "../TimeField";

export const MOST_NODES = 256;

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

/** A choice that the offer or the term has no use for is kept, in case a later one has. */
export interface WishDraft {
  offer: string;
  gpus: number | string;
  nodes: number | string;
  within: Closeness;
  region: string;
  term: Term;
  bid: string;
  auto_renew: boolean;
  /** Whether a fixed term begins at `starts_at`. */
  later: boolean;
  /** As a `datetime-local` input holds them, in the browser's zone. */
  starts_at: string;
  ends_at: string;
}

/** A day, from a whole hour that is at least an hour away. */
export function usualPeriod(now: number) {
  const start = (Math.ceil(now / HOUR_MS) + 1) * HOUR_MS;
  return { starts_at: typed(start), ends_at: typed(start + DAY_MS) };
}

/** Nothing, unless it is a price and the term is one that is bid for. */
export function bidOf({ bid }: Pick<WishDraft, "bid">, term: Term): string | undefined {
  return term === "interruptible" && !positiveAmount(bid) ? bid.trim() : undefined;
}

export function wishOf(draft: WishDraft, offer: Offer | undefined) {
  const term = offer ? priceOn(offer, draft.term).term : draft.term;
  const whole = !isShare(offer?.isolation ?? null);
  const nodes = whole && !isMachine(offer) ? Number(draft.nodes) || 1 : 1;
  const hasStart = whole && (term === "reserved" || (isFixedTerm(term) && draft.later));
  return {
    offer: draft.offer,
    gpus: Number(draft.gpus),
    nodes,
    within: nodes > 1 ? draft.within : undefined,
    region: draft.region || undefined,
    term,
    bid: bidOf(draft, term),
    auto_renew: isFixedTerm(term) && draft.auto_renew,
    starts_at: hasStart ? sent(draft.starts_at) : undefined,
    ends_at: term === "reserved" ? sent(draft.ends_at) : undefined,
  };
}

export type Wished = ReturnType<typeof wishOf>;

/** The fields that move an order to that start. One with no end becomes a day's reservation. */
export function movedTo(start: string, wish: Wished, now: number): Partial<WishDraft> {
  const starts_at = typed(Date.parse(start));
  if (isFixedTerm(wish.term)) return { starts_at, later: true };
  const length = 1000 * secondsOfPeriod(wish, now) || DAY_MS;
  return { term: "reserved", starts_at, ends_at: typed(Date.parse(starts_at) + length) };
}

/** The fields that take one of the server's alternatives. */
export function draftOf(wish: Wish): Partial<WishDraft> {
  const { offer, gpus, starts_at, ends_at } = wish;
  return {
    offer,
    gpus,
    nodes: wish.nodes ?? 1,
    within: wish.within ?? "region",
    region: wish.region ?? "",
    term: wish.term ?? (ends_at ? "reserved" : "on_demand"),
    bid: wish.bid ?? "",
    later: starts_at !== null,
    ...(starts_at && { starts_at: typed(Date.parse(starts_at)) }),
    ...(ends_at && { ends_at: typed(Date.parse(ends_at)) }),
  };
}
