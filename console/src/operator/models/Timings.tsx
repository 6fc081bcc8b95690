// How long a model's requests took.
import { DataTable, TwoLines } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { formatNumber } from "../../format/quantity";
import { formatMillis } from "../../format/time";
import type { Figures } from "./figures";

const describeWait = (ms: number | null) => (ms === null ? "–" : formatMillis(ms));

export function Timings({ figures, isDeployed }: { figures: Figures; isDeployed: boolean }) {
  const rows = [
    { name: "Time to first token", note: "Of streams", ...figures.time_to_first_token },
    { name: "Latency", note: "To the last byte", ...figures.latency },
    { name: "Queue time", note: "Before an engine had it", ...figures.queue_time },
  ];
  if (isDeployed) {
    const note = `${formatNumber(figures.cold_starts)} in this period`;
    rows.push({ name: "Cold starts", note, ...figures.cold_start_time });
  }
  return (
    <Panel flush title="Timings" description="To within 10%. Batches are left out.">
      <DataTable
        label="Timings"
        rows={rows}
        rowKey={({ name }) => name}
        empty={{ title: "No timings" }}
        columns={[
          { header: "Wait", cell: ({ name, note }) => <TwoLines under={note}>{name}</TwoLines> },
          ...(["p50", "p95", "p99"] as const).map((rank) => ({
            header: rank,
            kind: "number" as const,
            cell: (row: Figures["latency"]) => describeWait(row[`${rank}_ms`]),
          })),
        ]}
      />
    </Panel>
  );
}
