// The prices of a million tokens, as a form holds them.
import { unlessEmpty, type Rule } from "../../forms/rules";
import type { Prices } from "../../inference/prices";

export const NO_PRICES: Prices = { input: "", cached_input: "", output: "" };

const price: Rule = (text) =>
  /^\d+(\.\d{1,6})?$/.test(text.trim()) ? null : "Enter a price, to six places at most.";

export const PRICE_RULES = { input: price, cached_input: unlessEmpty(price), output: price };

/** With no price of its own, cached input costs what other input does. */
export function pricesOf({ input, cached_input, output }: Prices): Prices {
  return {
    input: input.trim(),
    cached_input: cached_input.trim() || input.trim(),
    output: output.trim(),
  };
}
