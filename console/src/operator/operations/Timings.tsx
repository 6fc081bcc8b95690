// How long it takes to hand a lease over, and to find and mend a fault.
import type { Operator } from "../../api/clients";
import { DataTable, TwoLines } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { formatNumber } from "../../format/quantity";
import { formatDuration } from "../../format/time";

const TIMINGS = [
  ["provisioning", "Provisioning", "From an order that found room at once, to hand-over"],
  ["time_to_detect", "Time to detect", "From an Xid until its part was off sale"],
  ["time_to_restore", "Time to restore", "The length of the outages that count"],
  ["time_to_repair", "Time to repair", "From a fault until its repair was closed"],
] as const;

/** `340 ms`, `4.2 s`, `5 min 2 s`; a dash if nothing was measured. */
export function formatMillis(millis: number | null): string {
  if (millis === null) return "–";
  if (millis < 1000) return `${millis} ms`;
  return millis < 10_000 ? `${Math.floor(millis / 100) / 10} s` : formatDuration(millis / 1000);
}

export function Timings({ operations }: { operations: Operator<"Operations"> }) {
  return (
    <Panel flush title="Speed">
      <DataTable
        label="Speed"
        rows={TIMINGS.map(([field, name, meaning]) => ({ name, meaning, ...operations[field] }))}
        rowKey={({ name }) => name}
        empty={{ title: "Nothing was measured" }}
        columns={[
          {
            header: "Measure",
            cell: ({ name, meaning }) => <TwoLines under={meaning}>{name}</TwoLines>,
          },
          {
            header: "Median",
            kind: "number",
            cell: ({ median_ms }) => <TwoLines>{formatMillis(median_ms)}</TwoLines>,
          },
          { header: "95% within", kind: "number", cell: ({ p95_ms }) => formatMillis(p95_ms) },
          { header: "Cases", kind: "number", cell: ({ count }) => formatNumber(count) },
        ]}
      />
    </Panel>
  );
}
