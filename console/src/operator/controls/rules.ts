// More checks of typed numbers, which only staff's forms need.
import { compare } from "../../format/decimal";
import type { Rule } from "../../forms/rules";

export function percentageUpTo(most: string): Rule {
  return (text) =>
    /^\d+(\.\d{1,4})?$/.test(text.trim()) && compare(text.trim(), most) <= 0
      ? null
      : `Enter a percentage from 0 to ${most}.`;
}

export const percentage = percentageUpTo("100");

/** For a date-and-time field. */
export const futureTime: Rule = (text) =>
  Date.parse(text) > Date.now() ? null : "Enter a date and a time that are still to come.";

export function numberOrNull(text: string): number | null {
  return text.trim() ? Number(text) : null;
}
