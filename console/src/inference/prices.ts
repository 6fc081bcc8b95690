// The prices of a million tokens, and what a number of tokens costs at them.
import type { Tenant } from "../api/clients";
import { scaled, sum } from "../format/decimal";

export type Prices = Tenant<"TokenPrices">;
export type Counts = Pick<
  Tenant<"TokenCounts">,
  "input_tokens" | "cached_tokens" | "output_tokens"
>;

export const PRICE_PARTS: { part: keyof Prices; name: string }[] = [
  { part: "input", name: "Input" },
  { part: "cached_input", name: "Cached input" },
  { part: "output", name: "Output" },
];

/** Exact, since a price has at most six places. Cached tokens are part of the input. */
export function costOf(prices: Prices, used: Counts): string {
  return sum([
    scaled(prices.input, used.input_tokens - used.cached_tokens, 1e6),
    scaled(prices.cached_input, used.cached_tokens, 1e6),
    scaled(prices.output, used.output_tokens, 1e6),
  ]);
}
