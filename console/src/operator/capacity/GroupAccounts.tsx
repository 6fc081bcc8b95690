// The capacity accounts of the fleet, or of one group of it: now, over time and by reason.
import { SegmentedControl, Text } from "@mantine/core";
import { useState } from "react";
import type { Operator } from "../../api/clients";
import { UTC_DAYS, UTC_HOURS, type Axis } from "../../charts/axes";
import { Chart } from "../../charts/Chart";
import { Swatch } from "../../charts/Swatch";
import { DataTable, TwoLines } from "../../display/DataTable";
import { Panel, Stat, Stats } from "../../display/Panel";
import { sum } from "../../format/decimal";
import { humanise, plural } from "../../format/quantity";
import { formatQuantity, formatShare } from "../figures";
import type { Step } from "./history";
import { LEVELS } from "./levels";
import { usesOf } from "./uses";

interface Props {
  group: Operator<"CapacityGroup">;
  step: Step;
  /** The period runs up to the present. */
  endsNow: boolean;
}

/** The present is the one point that lies between two steps. */
const withNow = (axis: Axis): Axis => ({
  ...axis,
  title: (at) => (at % axis.unit === 0 ? axis.title(at) : "Now"),
});

const AXES = { hour: withNow(UTC_HOURS), day: withNow(UTC_DAYS) };

const timesOf = ({ steps }: Props["group"], step: Step) => {
  const size = AXES[step].unit;
  return steps.map(({ from }) => Math.floor(Date.parse(from) / 1000 / size) * size);
};

function Now({ group: { now, whole } }: Props) {
  return (
    <Stats>
      {LEVELS.map(({ level }) => (
        <Stat
          key={level}
          label={`${humanise(level)} now`}
          value={plural(Number(now[level].gpus), "GPU")}
          note={`On ${plural(Number(now[level].nodes), "node")}`}
        />
      ))}
      <Stat
        label="Paid occupancy"
        value={formatShare(whole.paid_occupancy)}
        note={`In the period; ${formatShare(now.paid_occupancy)} now`}
      />
    </Stats>
  );
}

const MEASURES = { gpus: "GPUs", nodes: "Nodes", occupancy: "Paid occupancy" };

/** With nothing healthy there is no occupancy, which is not one of zero. */
const occupancyOf = ({ healthy, paid_occupancy }: Operator<"CapacityFigures">) =>
  Number(healthy.gpus) > 0 ? Number(paid_occupancy) : null;

function OverTime({ group, step, endsNow }: Props) {
  const [measure, setMeasure] = useState<keyof typeof MEASURES>("gpus");
  const present = endsNow ? [group.now] : [];
  const points = [...group.steps, ...present];
  const marks = present.map(({ to }) => ({ name: "Now", at: Date.parse(to) / 1000 }));
  const chart = {
    kind: "lines" as const,
    label: `${MEASURES[measure]} in each ${step}`,
    axis: AXES[step],
    times: [...timesOf(group, step), ...marks.map(({ at }) => at)],
    marks,
  };
  return (
    <Panel
      title="Over time"
      description={
        measure === "occupancy"
          ? `The share of healthy GPU-hours that customers paid for, in each UTC ${step}.`
          : `The average in each UTC ${step}.`
      }
      actions={
        <SegmentedControl
          size="xs"
          aria-label="What the chart shows"
          data={Object.entries(MEASURES).map(([value, label]) => ({ value, label }))}
          value={measure}
          onChange={(chosen) => setMeasure(chosen as typeof measure)}
        />
      }
    >
      {measure === "occupancy" ? (
        <Chart
          {...chart}
          max={100}
          format={formatShare}
          series={[{ name: "Paid", values: points.map(occupancyOf) }]}
        />
      ) : (
        <>
          <Chart
            {...chart}
            format={formatQuantity}
            series={LEVELS.map(({ level, colour }) => ({
              name: humanise(level),
              colour,
              // Each of these is often level with the next.
              isBroad: level === "delivered" || level === "reserved",
              values: points.map((at) => Number(at[level][measure])),
            }))}
          />
          {group.steps[0]?.from === group.whole.from && (
            <Text size="xs" c="dimmed" ta="center" mt={4}>
              Averages for the period:{" "}
              {LEVELS.map(
                ({ level }) => `${formatQuantity(group.whole[level][measure])} ${level}`,
              ).join(", ")}
              .
            </Text>
          )}
        </>
      )}
    </Panel>
  );
}

function Reasons({ group, step }: Props) {
  const uses = usesOf(group.whole);
  const total = sum(uses.map(({ hours }) => hours));
  return (
    <Panel
      flush
      title="GPU-hours by reason"
      description={`${formatQuantity(total)} GPU-hours in all, each with exactly one reason.`}
    >
      {uses.length > 0 && (
        <div style={{ padding: 16 }}>
          <Chart
            kind={step === "hour" ? "hours" : "days"}
            label={`GPU-hours by reason in each ${step}. The table below has the totals.`}
            times={timesOf(group, step)}
            height={260}
            format={formatQuantity}
            series={uses.map(({ id, name, colour }) => ({
              name,
              colour,
              values: group.steps.map((at) => Number(at.uses[id] ?? 0)),
            }))}
          />
        </div>
      )}
      <DataTable
        label="GPU-hours by reason"
        rows={uses}
        rowKey={({ id }) => id}
        empty={{ title: "No GPU-hours in this period" }}
        columns={[
          {
            header: "Reason",
            cell: ({ name, colour, meaning }) => (
              <TwoLines under={meaning}>
                <Swatch colour={colour} /> {name}
              </TwoLines>
            ),
          },
          {
            header: "GPUs now",
            kind: "number",
            cell: ({ id }) => formatQuantity(group.now.uses[id] ?? 0),
          },
          { header: "GPU-hours", kind: "number", cell: ({ hours }) => formatQuantity(hours) },
          {
            header: "Share",
            kind: "number",
            cell: ({ hours }) => formatShare((100 * Number(hours)) / Number(total)),
          },
        ]}
      />
    </Panel>
  );
}

export function GroupAccounts(props: Props) {
  return (
    <>
      <Now {...props} />
      <OverTime {...props} />
      <Reasons {...props} />
    </>
  );
}
