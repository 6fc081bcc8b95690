// What tokens and requests cost, by how many requests shared a replica.
import { SimpleGrid, Text } from "@mantine/core";
import type { Axis } from "../../charts/axes";
import { Chart } from "../../charts/Chart";
import { DataTable, TwoLines } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { formatSmallMoney } from "../../format/money";
import { formatNumber } from "../../format/quantity";
import { useDrawnMoney, type Figures } from "./figures";

type Row = Figures["by_concurrency"][number];

/** Each band reaches up to twice its start. */
function describeBand(least: number): string {
  return least === 1 ? "1" : `${formatNumber(least)}–${formatNumber(2 * least - 1)}`;
}

const DOUBLINGS: Axis = {
  steps: [1, 2, 4],
  space: 56,
  unit: 1,
  tick: (at) => (at < 0 ? "" : describeBand(2 ** at)),
  title: (at) => `${describeBand(2 ** at)} at once`,
};

// One request costs less than the finest step of a chart's scale.
const CHARTS: Record<string, (row: Row) => number> = {
  "Cost per million tokens": (row) => Number(row.cost_per_million),
  "Cost per thousand requests": (row) => 1000 * Number(row.cost_per_request),
};

export function Concurrency({ figures: { by_concurrency: rows, currency } }: { figures: Figures }) {
  const format = useDrawnMoney(currency);
  const money = (amount: string) => formatSmallMoney(amount, currency);
  return (
    <Panel
      flush
      title="Cost against concurrency"
      description="Each request’s part of its replica’s time. Idle time is left out."
    >
      {rows.length > 0 && (
        <SimpleGrid cols={{ base: 1, sm: 2 }} p="md">
          {Object.entries(CHARTS).map(([name, valueOf]) => (
            <div key={name}>
              <Text fw={500}>{name}</Text>
              <Chart
                kind="lines"
                label={`${name}, by requests at once`}
                axis={DOUBLINGS}
                times={rows.map(({ concurrency }) => Math.log2(concurrency))}
                series={[{ name, values: rows.map(valueOf) }]}
                format={format}
                height={180}
              />
            </div>
          ))}
        </SimpleGrid>
      )}
      <DataTable
        label="Cost against concurrency"
        rows={rows}
        rowKey={({ concurrency }) => concurrency}
        empty={{
          title: "Nothing is measured in this period",
          text: "It takes requests, and replicas’ time, which is recorded once a minute.",
        }}
        columns={[
          {
            header: "At once",
            cell: (row) => <TwoLines>{describeBand(row.concurrency)}</TwoLines>,
          },
          { header: "Requests", kind: "number", cell: (row) => formatNumber(row.requests) },
          { header: "Tokens", kind: "number", cell: (row) => formatNumber(row.tokens) },
          {
            header: "Per million tokens",
            kind: "number",
            cell: (row) => money(row.cost_per_million),
          },
          { header: "Per request", kind: "number", cell: (row) => money(row.cost_per_request) },
        ]}
      />
    </Panel>
  );
}
