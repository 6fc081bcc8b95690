// Checks of typed numbers, for a form's `validate`. The server checks ranges.
import { compare, isDecimal } from "../format/decimal";

export type Rule = (text: string) => string | null;

export const wholeNumber: Rule = (text) =>
  /^\d{1,9}$/.test(text.trim()) ? null : "Enter a whole number.";

export const amount: Rule = (text) =>
  isDecimal(text.trim()) ? null : "Enter an amount, such as 2.40.";

export const positiveAmount: Rule = (text) =>
  amount(text) ?? (compare(text.trim(), "0") > 0 ? null : "Enter more than zero.");

export function unlessEmpty(rule: Rule): Rule {
  return (text) => (text.trim() === "" ? null : rule(text));
}

export function orNull(text: string): string | null {
  return text.trim() || null;
}
