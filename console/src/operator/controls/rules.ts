// More checks of typed numbers, which only staff's forms need.
import { compare } from "../../format/decimal";
import { amount } from "../../forms/rules";

export type Rule = (text: string) => string | null;

export const positiveAmount: Rule = (text) =>
  amount(text) ?? (compare(text.trim(), "0") > 0 ? null : "Enter more than zero.");

export const percentage: Rule = (text) =>
  /^\d+(\.\d{1,4})?$/.test(text.trim()) && compare(text.trim(), "100") <= 0
    ? null
    : "Enter a percentage from 0 to 100.";

/** For a date-and-time field. */
export const futureTime: Rule = (text) =>
  Date.parse(text) > Date.now() ? null : "Enter a date and a time that are still to come.";

export function numberOrNull(text: string): number | null {
  return text.trim() ? Number(text) : null;
}
