// Margin at each level of occupancy.
import type { Axis } from "../../charts/axes";
import { Chart } from "../../charts/Chart";
import { DataTable, TwoLines } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { compare } from "../../format/decimal";
import { formatNumber } from "../../format/quantity";
import { formatShare } from "../figures";
import { useMoneyFormats } from "./money";
import type { Forecast, Outlook } from "./plan";

const OCCUPANCY: Axis = {
  steps: [10, 20, 50],
  space: 40,
  unit: 10,
  tick: formatShare,
  title: (at) => `At ${formatShare(at)} occupancy`,
};

/** Each tenth of occupancy, with the plan's own among them. */
function rowsOf({ margins, planned }: Outlook) {
  return [
    ...margins.filter(({ occupancy }) => occupancy !== planned?.occupancy),
    ...(planned ? [planned] : []),
  ].toSorted((a, b) => compare(a.occupancy, b.occupancy));
}

export function MarginChart({ outlook, basis }: Forecast) {
  const { planned, break_even_occupancy } = outlook;
  const points = new Map(rowsOf(outlook).map((row) => [Number(row.occupancy), row.margin]));
  const marks: { name: string; at: number }[] = [];
  const mark = (name: string, at: number) => marks.push({ name: `${name} ${formatShare(at)}`, at });
  if (planned) mark(basis, Number(planned.occupancy));
  const even = Number(break_even_occupancy);
  if (even > 0 && even <= 100) {
    points.set(even, "0");
    mark("Break-even", even);
  }
  const levels = [...points.keys()].toSorted((a, b) => a - b);
  const values = levels.map((at) => (points.get(at) ? Number(points.get(at)) : null));
  // The loss at low occupancy has no bound, and would flatten the rest.
  const floor = Math.min(-100, 2 * (values.at(-1) ?? 0));

  return (
    <Panel title="Margin across occupancy" description="Profit as a share of a month’s revenue.">
      <Chart
        kind="lines"
        label={["Margin across occupancy", ...marks.map(({ name }) => name)].join(". ")}
        axis={OCCUPANCY}
        times={levels}
        series={[{ name: "Margin", values }]}
        format={formatShare}
        {...{ floor, marks }}
        height={280}
      />
    </Panel>
  );
}

export function MarginTable({ outlook, basis }: Forecast) {
  const { money, rate } = useMoneyFormats();
  return (
    <Panel flush title="A month at each occupancy">
      <DataTable
        label="A month at each occupancy"
        rows={rowsOf(outlook)}
        rowKey={({ occupancy }) => occupancy}
        empty={{ title: "No margins" }}
        columns={[
          {
            header: "Occupancy",
            cell: (row) => (
              <TwoLines>
                {formatShare(row.occupancy)}
                {row === outlook.planned && ` (${basis.toLowerCase()})`}
              </TwoLines>
            ),
          },
          {
            header: "Billable GPU-hours",
            kind: "number",
            cell: (row) => formatNumber(row.billable_gpu_hours),
          },
          {
            header: "Cost of each",
            kind: "number",
            cell: (row) => (row.cost_per_gpu_hour ? rate(row.cost_per_gpu_hour) : "–"),
          },
          { header: "Revenue", kind: "number", cell: (row) => money(row.revenue) },
          { header: "Cost", kind: "number", cell: (row) => money(row.cost) },
          { header: "Profit", kind: "number", cell: (row) => money(row.profit) },
          {
            header: "Margin",
            kind: "number",
            cell: (row) => (row.margin ? formatShare(row.margin) : "–"),
          },
        ]}
      />
    </Panel>
  );
}
