// The periods that usage is shown for. Billing days are UTC days.
import { formatMonth } from "../format/time";

/** Dates such as `2026-01-31`. Both are included. */
export interface Period {
  first: string;
  last: string;
}

const DAY_MS = 86_400_000;

const dateOf = (time: number) => new Date(time).toISOString().slice(0, 10);

export function lastDays(count: number, now: number): Period {
  return { first: dateOf(now - (count - 1) * DAY_MS), last: dateOf(now) };
}

export function namedPeriods(
  now: number,
): Record<"This month" | "This year", Period> & Record<string, Period> {
  const today = new Date(now);
  const day = (monthsOn: number, date: number) =>
    dateOf(Date.UTC(today.getUTCFullYear(), today.getUTCMonth() + monthsOn, date));
  const month = (ago: number) => ({ first: day(-ago, 1), last: day(1 - ago, 0) });
  const year = (ago: number) => {
    const number = today.getUTCFullYear() - ago;
    return { first: `${number}-01-01`, last: `${number}-12-31` };
  };
  const earlier = Array.from({ length: 11 }, (_, index) => month(index + 2));
  return {
    "This month": month(0),
    "Last month": month(1),
    "Last 7 days": lastDays(7, now),
    "Last 30 days": lastDays(30, now),
    "Last 90 days": lastDays(90, now),
    "This year": year(0),
    "Last year": year(1),
    ...Object.fromEntries(earlier.map((period) => [formatMonth(period.first), period])),
  };
}

/** Null while a date is half typed, or the two are the wrong way round. */
export function queryFor({ first, last }: Period): { from: string; to: string } | null {
  if (![first, last].every((date) => /^2\d{3}-/.test(date)) || last < first) return null;
  return { from: `${first}T00:00:00Z`, to: `${dateOf(Date.parse(last) + DAY_MS)}T00:00:00Z` };
}
