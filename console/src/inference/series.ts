// Tokens as a chart's stacked bars, and the times that those stand at.
import type { Series } from "../charts/Chart";
import type { Counts } from "./prices";

export const DAY = 86_400;

export const epochSeconds = (time: string) => Date.parse(time) / 1000;

/** The start of each `step` seconds that the period touches. */
export function stepsOf({ from, to }: { from: string; to: string }, step: number): number[] {
  const first = Math.floor(epochSeconds(from) / step);
  const length = Math.max(1, Math.ceil(epochSeconds(to) / step) - first);
  return Array.from({ length }, (_, index) => (first + index) * step);
}

export function tokenSeries(bars: (Counts | undefined)[]): Series[] {
  const values = (part: (counts: Counts) => number) => bars.map((bar) => (bar ? part(bar) : 0));
  return [
    { name: "Uncached input", values: values((bar) => bar.input_tokens - bar.cached_tokens) },
    { name: "Cached input", values: values((bar) => bar.cached_tokens), colour: "teal-5" },
    { name: "Output", values: values((bar) => bar.output_tokens), colour: "orange-5" },
  ];
}
