// Cash through a weak first year.
import type { Axis } from "../../charts/axes";
import { Chart } from "../../charts/Chart";
import { DataTable, TwoLines } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { compare } from "../../format/decimal";
import { formatShare } from "../figures";
import { useMoneyFormats } from "./money";
import type { Forecast, Outlook } from "./plan";

const nameOf = (month: number) => (month === 0 ? "Start" : `Month ${month}`);

const MONTHS: Axis = { steps: [1, 2, 3, 6], space: 60, unit: 1, tick: nameOf, title: nameOf };

const lowestOf = ({ cash, lowest_cash }: Outlook) =>
  cash.find((month) => lowest_cash && compare(month.cash, lowest_cash) === 0);

export function CashChart({ outlook, outlook: { cash } }: Forecast) {
  const { money, drawn, tick } = useMoneyFormats();
  const lowest = lowestOf(outlook);
  const marks = lowest ? [{ name: `Lowest ${money(lowest.cash)}`, at: lowest.month }] : [];
  return (
    <Panel
      title="Cash through a weak first year"
      description="In the bank, if sales start slowly and the price falls."
    >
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
    </Panel>
  );
}

export function CashTable({ outlook }: Forecast) {
  const { money, rate } = useMoneyFormats();
  const lowest = lowestOf(outlook);
  return (
    <Panel flush title="The weak year, month by month">
      <DataTable
        label="The weak year, month by month"
        rows={outlook.cash}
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
