// How long credit lasts. It is an estimate, so floating point will do.
import { formatDuration } from "../../format/time";

const YEAR = 365 * 86_400;

export function secondsOfCredit(available: string, perHour: string): number {
  return Number(available) <= 0 ? 0 : (3600 * Number(available)) / Number(perHour);
}

export function describeCreditSpan(seconds: number): string {
  return seconds > YEAR ? "over a year" : `about ${formatDuration(seconds)}`;
}
