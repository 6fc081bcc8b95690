// One of the market's tables, as a chart or as its numbers.
import { SegmentedControl } from "@mantine/core";
import { ChartColumn } from "lucide-react";
import { useMemo, useState } from "react";
import type { Operator } from "../../api/clients";
import { namedAxis } from "../../charts/axes";
import { Chart } from "../../charts/Chart";
import { DataTable, TwoLines, type Column } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { formatUtcDay } from "../../format/time";
import { useUnits } from "./units";

type Table = Operator<"FigureTable">;
type Row = Table["rows"][number];

function plottedIn({ columns, plotted, rows }: Table) {
  return columns.flatMap(({ key, label, unit }, index) => {
    if (!plotted.includes(key)) return [];
    const values = rows.map(({ values }) => (values[index] == null ? null : Number(values[index])));
    return [{ name: label, unit, values }];
  });
}

/** A week is labelled with its Monday. */
function shorten(label: string): string {
  return /^\d{4}-\d\d-\d\d$/.test(label) ? formatUtcDay(label) : label;
}

function Drawing({ table, table: { title, row_heading, chart, rows } }: { table: Table }) {
  const series = plottedIn(table);
  const { drawn, tick } = useUnits()[series[0]?.unit ?? "count"];
  const axis = useMemo(() => namedAxis(rows.map(({ label }) => shorten(label))), [rows]);
  // A lone series is named beneath the chart only if it is given a colour.
  const named = series.length > 1 ? series : series.map((lone) => ({ ...lone, colour: "brand-5" }));
  return (
    <Chart
      kind={chart === "bars" ? "bars" : "lines"}
      label={`${title}: ${series.map(({ name }) => name).join(", ")}`}
      axis={axis}
      times={rows.map((_, index) => index)}
      series={named}
      axisName={row_heading}
      format={drawn}
      formatTick={tick}
    />
  );
}

function Numbers({ table: { title, row_heading, columns, rows } }: { table: Table }) {
  const units = useUnits();
  return (
    <DataTable
      label={title}
      rows={rows}
      rowKey={({ label }) => label}
      empty={{ icon: ChartColumn, title: "Nothing to show for these weeks" }}
      columns={[
        { header: row_heading, cell: ({ label }) => <TwoLines>{label}</TwoLines> },
        ...columns.map(({ label, unit }, index): Column<Row> => ({
          header: label,
          kind: "number",
          cell: ({ values }) => (values[index] == null ? "–" : units[unit].exact(values[index])),
        })),
      ]}
    />
  );
}

export function FigurePanel({ table }: { table: Table }) {
  const [view, setView] = useState("Chart");
  const canDraw =
    table.chart !== "none" &&
    plottedIn(table).some(({ values }) => values.some((value) => value !== null));
  const isDrawn = canDraw && view === "Chart";
  return (
    <Panel
      flush={!isDrawn}
      title={table.title}
      actions={
        canDraw && (
          <SegmentedControl
            size="xs"
            aria-label={`View of ${table.title}`}
            data={["Chart", "Table"]}
            value={view}
            onChange={setView}
          />
        )
      }
    >
      {isDrawn ? <Drawing table={table} /> : <Numbers table={table} />}
    </Panel>
  );
}
