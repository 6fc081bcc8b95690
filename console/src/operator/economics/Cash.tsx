// Cash through a weak first year.
import type { Axis } from "../../charts/axes";
import { Chart } from "../../charts/Chart";
import { DataTable, TwoLines } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { compare } from "../../format/decimal";
import { formatShare } from "../figures";
import { useMoneyFormats } from "./money";
import type { Outlook } from "./plan";

const nameOf = (month: number) => (month === 0 ? "Purchase" : `Month ${month}`);

const MONTHS: Axis = { steps: [1, 2, 3, 6], space: 60, unit: 1, tick: nameOf, title: nameOf };

export function Cash({ outlook: { cash, lowest_cash } }: { outlook: Outlook }) {
  const { money, rate, drawn, tick } = useMoneyFormats();
  const lowest = cash.find((month) => lowest_cash && compare(month.cash, lowest_cash) === 0);
  const marks = lowest ? [{ name: `Lowest ${money(lowest.cash)}`, at: lowest.month }] : [];
  return (
    <Panel
      flush
      title="Cash through a weak first year"
      description="What is in the bank at each month’s end if sales start slowly and the price falls."
    >
      <div style={{ padding: 16 }}>
        <Chart
          kind="lines"
          label={["Cash in each month", ...marks.map(({ name }) => name)].join(". ")}
          axis={MONTHS}
          times={cash.map(({ month }) => month)}
          series={[{ name: "Cash", values: cash.map((month) => Number(month.cash)) }]}
          format={drawn}
          formatTick={tick}
          marks={marks}
          height={280}
        />
      </div>
      <DataTable
        label="Cash through a weak first year"
        rows={cash}
        rowKey={({ month }) => month}
        empty={{ title: "No months" }}
        columns={[
          {
            header: "Month",
            cell: (row) => (
              <TwoLines>
                {nameOf(row.month)}
                {row === lowest && " (lowest)"}
              </TwoLines>
            ),
          },
          {
            header: "Occupancy",
            kind: "number",
            cell: (row) => row.month > 0 && formatShare(row.occupancy),
          },
          {
            header: "Price",
            kind: "number",
            cell: (row) => row.month > 0 && rate(row.price_per_gpu_hour),
          },
          { header: "Received", kind: "number", cell: (row) => money(row.received) },
          { header: "Paid", kind: "number", cell: (row) => money(row.paid) },
          { header: "Cash", kind: "number", cell: (row) => money(row.cash) },
        ]}
      />
    </Panel>
  );
}
