// Adds up lines of token usage.
import type { Tenant } from "../../api/clients";
import { sum } from "../../format/decimal";

export type Line = Tenant<"TokenLine">;

/** One line for each group: its first, with the counts and the amount of them all. */
export function totalsBy(lines: Line[], groupOf: (line: Line) => string): Line[] {
  const totals = new Map<string, Line>();
  for (const line of lines) {
    const total = totals.get(groupOf(line));
    totals.set(groupOf(line), total ? add(total, line) : line);
  }
  return [...totals.values()];
}

function add(total: Line, more: Line): Line {
  const counts = { ...total.counts };
  for (const name of Object.keys(counts) as (keyof Line["counts"])[])
    counts[name] += more.counts[name];
  return { ...total, counts, amount: sum([total.amount, more.amount]) };
}
