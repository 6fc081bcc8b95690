// The periods that usage is shown for. Billing days are UTC days.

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

export function namedPeriods(now: number): Record<"This month", Period> & Record<string, Period> {
  const today = new Date(now);
  const day = (monthsOn: number, date: number) =>
    dateOf(Date.UTC(today.getUTCFullYear(), today.getUTCMonth() + monthsOn, date));
  return {
    "This month": { first: day(0, 1), last: day(1, 0) },
    "Last month": { first: day(-1, 1), last: day(0, 0) },
    "Last 7 days": lastDays(7, now),
    "Last 30 days": lastDays(30, now),
    "Last 90 days": lastDays(90, now),
  };
}

/** Null while a date is half typed, or the two are the wrong way round. */
export function queryFor({ first, last }: Period): { from: string; to: string } | null {
  if (![first, last].every((date) => /^2\d{3}-/.test(date)) || last < first) return null;
  return { from: `${first}T00:00:00Z`, to: `${dateOf(Date.parse(last) + DAY_MS)}T00:00:00Z` };
}
