// A support tier's promises, in words.
import type { Tenant } from "../api/clients";
import { humanise } from "../format/quantity";
import { formatDuration } from "../format/time";

export type Tier = Tenant<"SupportTier">;

export const CLOCKS = {
  intake: "Intake",
  first_response: "First human response",
  restoration: "Restoration",
  hardware_replacement: "Hardware replacement",
};

export const WEEK = [
  "monday",
  "tuesday",
  "wednesday",
  "thursday",
  "friday",
  "saturday",
  "sunday",
] as const;

function describeDays(days: Tier["hours"]["days"]): string {
  const chosen = WEEK.filter((day) => days.includes(day));
  const [first, last] = [chosen[0], chosen.at(-1)];
  if (!first || !last) return "No days";
  if (chosen.length === WEEK.length) return "Every day";
  const isRun = chosen.length > 2 && WEEK.indexOf(last) - WEEK.indexOf(first) === chosen.length - 1;
  return isRun ? `${humanise(first)} to ${humanise(last)}` : chosen.map(humanise).join(", ");
}

export function describeHours({ days, from, to, time_zone }: Tier["hours"]): string {
  const allDay = from === "00:00" && to === "24:00";
  if (allDay && days.length === WEEK.length) return "Every day, around the clock";
  return `${describeDays(days)}, ${allDay ? "all day" : `${from} to ${to}`} ${time_zone}`;
}

const UNIT_SECONDS: Record<string, number> = { ms: 0.001, s: 1, m: 60, h: 3600, d: 86_400 };

/** The seconds in one of the API's spans, such as `90m`. */
export function spanSeconds(span: string): number {
  return parseInt(span) * (UNIT_SECONDS[span.replace(/^\d+/, "")] ?? 1);
}

/** Covered time is never put in days, since a covered day may be eight hours long. */
export function formatCovered(seconds: number): string {
  return seconds < 86_400 ? formatDuration(seconds) : `${Math.floor(seconds / 3600)} h`;
}

export function describeTarget(span: string | null): string {
  return span ? formatCovered(spanSeconds(span)) : "No target";
}
