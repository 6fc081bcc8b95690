// Times and spans for people. Times are in the browser's zone unless the name says UTC.
import { plural } from "./quantity";

const DATE = { day: "numeric", month: "short", year: "numeric" } as const;
const CLOCK = { hour: "2-digit", minute: "2-digit" } as const;
const SECONDS = { ...CLOCK, second: "2-digit" } as const;

function formatter(options: Intl.DateTimeFormatOptions) {
  const format = new Intl.DateTimeFormat("en-GB", options);
  return (time: string | number) => format.format(new Date(time));
}

export const formatDate = formatter(DATE);
export const formatTime = formatter({ ...DATE, ...CLOCK });
export const formatExactTime = formatter({ ...DATE, ...SECONDS });
export const formatClock = formatter(SECONDS);
export const formatUtcDate = formatter({ ...DATE, timeZone: "UTC" });
export const formatUtcDay = formatter({ day: "numeric", month: "short", timeZone: "UTC" });
export const formatUtcTime = formatter({ ...DATE, ...SECONDS, timeZone: "UTC" });
/** Takes a time, or a month such as `2027-03`. */
export const formatMonth = formatter({ month: "long", year: "numeric", timeZone: "UTC" });

const UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["min", 60],
  ["s", 1],
] as const;

/** The two largest units: `3 d 4 h`, `5 min 2 s`. */
export function formatDuration(seconds: number): string {
  const whole = Math.max(0, Math.floor(seconds));
  const first = UNITS.findIndex(([, size]) => whole >= size);
  const [large, small] = [UNITS[first], UNITS[first + 1]];
  if (!large) return "0 s";
  const rest = small ? Math.floor((whole % large[1]) / small[1]) : 0;
  return `${Math.floor(whole / large[1])} ${large[0]}${small && rest ? ` ${rest} ${small[0]}` : ""}`;
}

/** A wait that may be very short: `85 ms`, `1.2 s`, `3 min 5 s`. */
export function formatMillis(ms: number): string {
  if (ms < 1000) return `${Number(ms.toFixed(ms < 10 ? 1 : 0))} ms`;
  return ms < 60_000 ? `${Number((ms / 1000).toFixed(1))} s` : formatDuration(ms / 1000);
}

const SECONDS_IN: Record<string, number> = { d: 86_400, h: 3600, m: 60, s: 1, ms: 0.001 };

/** The seconds in one of the API's durations, such as `24h`. */
export function secondsOf(duration: string): number {
  return parseInt(duration) * (SECONDS_IN[duration.replace(/^\d+/, "")] ?? 0);
}

/** One of the API's durations, in its largest exact unit: `7 days`, `90 minutes`. */
export function formatSpan(duration: string): string {
  const seconds = secondsOf(duration);
  const sizes = { day: 86_400, hour: 3600, minute: 60 };
  const [unit, size] = Object.entries(sizes).find(([, one]) => seconds % one === 0) ?? [
    "second",
    1,
  ];
  return plural(seconds / size, unit);
}

/** `5 min ago`, `in 3 d`, or the date if it is more than a month away. */
export function formatRelative(time: string, now: number): string {
  const seconds = (Date.parse(time) - now) / 1000;
  const distance = Math.abs(seconds);
  if (distance < 60) return "just now";
  if (distance > 31 * 86_400) return formatDate(time);
  const [unit, size] = UNITS.find(([, size]) => distance >= size) ?? UNITS[3];
  const span = `${Math.round(distance / size)} ${unit}`;
  return seconds < 0 ? `${span} ago` : `in ${span}`;
}
