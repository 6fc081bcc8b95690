// The terms that an offer can be ordered on, each with its price.
import type { Tenant } from "../api/clients";
import { isShare } from "../leases/isolation";
import { FIXED_TERMS, type Term } from "./terms";

const TERM_ORDER: Term[] = ["on_demand", "interruptible", ...FIXED_TERMS, "reserved"];

/** In the order shown. Whole GPUs with no reserved price are reserved at the usual one. */
export function waysToRent(offer: Tenant<"Offer">): Tenant<"TermPrice">[] {
  const { terms, terms_only, isolation, price_per_gpu_hour } = offer;
  const usual: Term[] = isShare(isolation) ? ["on_demand"] : ["on_demand", "reserved"];
  const prices = terms_only
    ? terms
    : [...terms, ...usual.map((term) => ({ term, price_per_gpu_hour }))];
  return TERM_ORDER.flatMap((term) => prices.find((price) => price.term === term) ?? []);
}
