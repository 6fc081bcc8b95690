// What can run along the foot of a chart.
import { formatClock, formatExactTime, formatUtcDate, formatUtcDay } from "../format/time";

export interface Axis {
  /** The distances between ticks that it may use, ascending. */
  steps: number[];
  /** The pixels that a tick's label needs. */
  space: number;
  /** The most lines that a tick's label has, if it can have several. */
  lines?: number;
  /** The least that it spans, which is also the room for one bar. */
  unit: number;
  tick: (at: number, step: number) => string;
  /** Heads the figures under the pointer. */
  title: (at: number) => string;
}

const HOUR = 3600;
const DAY = 86_400;

const utcClock = (at: number) => new Date(at * 1000).toISOString().slice(11, 16);

export const CLOCK: Axis = {
  steps: [1, 5, 10, 30, 60, 120, 300, 600, 1800, HOUR, 2 * HOUR, 6 * HOUR, 12 * HOUR, DAY],
  space: 80,
  unit: 60,
  tick: (at, step) => formatClock(at * 1000).slice(0, step < 60 ? 8 : 5),
  title: (at) => formatExactTime(at * 1000),
};

export const UTC_HOURS: Axis = {
  steps: [1, 2, 3, 6, 12, 24, 48].map((hours) => hours * HOUR),
  space: 60,
  unit: HOUR,
  tick: (at) => (at % DAY === 0 ? formatUtcDay(at * 1000) : utcClock(at)),
  title: (at) => `${formatUtcDate(at * 1000)}, ${utcClock(at)} UTC`,
};

export const UTC_DAYS: Axis = {
  steps: [1, 2, 3, 7, 14, 30, 60, 120, 360].map((days) => days * DAY),
  space: 60,
  unit: DAY,
  tick: (at) => formatUtcDay(at * 1000),
  title: (at) => formatUtcDate(at * 1000),
};

/** For things that have names and no measure. They stand at 0, 1, 2 and on. */
export function namedAxis(names: string[]): Axis {
  const wrapped = names.map((name) => name.match(/\S.{0,11}(?= |$)|\S+/g) ?? []);
  return {
    steps: [1, 2, 3, 4, 6, 8, 13, 26, 52, 104],
    space: 10 + 6 * Math.max(1, ...wrapped.flat().map((line) => line.length)),
    lines: Math.max(1, ...wrapped.map((lines) => lines.length)),
    unit: 1,
    tick: (at) => wrapped[at]?.join("\n") ?? "",
    title: (at) => names[at] ?? "",
  };
}
