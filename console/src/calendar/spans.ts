// The stretch of time that the calendar shows, in whole days of the browser's zone.
import { formatDate } from "../format/time";

export const SPAN_DAYS = { day: 1, week: 7, month: 30 };

export type Span = keyof typeof SPAN_DAYS;

export interface Period {
  from: number;
  to: number;
}

export interface Tick extends Period {
  label: string;
  above?: string;
  isWeekend?: boolean;
}

/** The midnight that begins the day of `time`, or one some days on. Not every day has 24 hours. */
export function midnight(time: number, daysOn = 0): number {
  const date = new Date(time);
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() + daysOn).getTime();
}

/** As `2027-03-09`. */
export function dayOf(time: number): string {
  return new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export function describePeriod({ from, to }: Period): string {
  return [...new Set([from, to - 1].map(formatDate))].join(" – ");
}

/** Where a time lies in the period, from 0 to 1. */
export function placeIn({ from, to }: Period, time: number): number {
  return Math.min(1, Math.max(0, (time - from) / (to - from)));
}

const weekday = new Intl.DateTimeFormat("en-GB", { weekday: "short" });

export function ticksOf(span: Span, first: number): Tick[] {
  if (span === "day") {
    const at = (hour: number) => new Date(first).setHours(hour);
    return [0, 3, 6, 9, 12, 15, 18, 21].map((hour) => ({
      from: at(hour),
      to: at(hour + 3),
      label: `${String(hour).padStart(2, "0")}:00`,
    }));
  }
  return Array.from({ length: SPAN_DAYS[span] }, (_, day) => {
    const date = new Date(midnight(first, day));
    return {
      from: date.getTime(),
      to: midnight(first, day + 1),
      label: String(date.getDate()),
      above: weekday.format(date).slice(0, span === "week" ? 3 : 1),
      isWeekend: date.getDay() % 6 === 0,
    };
  });
}
