// The capacity accounts of the fleet, or of one group of it: now, over time and by reason.
import { SegmentedControl, Text } from "@mantine/core";
import { useState } from "react";
import type { Operator } from "../../api/clients";
import { UTC_DAYS, UTC_HOURS } from "../../charts/axes";
import { Chart, Swatch } from "../../charts/Chart";
import { DataTable, TwoLines } from "../../display/DataTable";
import { Panel, Stat, Stats } from "../../display/Panel";
import { sum } from "../../format/decimal";
import { humanise, plural } from "../../format/quantity";
import { formatQuantity, formatShare } from "../figures";
import { LEVELS } from "./levels";
import { usesOf } from "./uses";

interface Props {
  group: Operator<"CapacityGroup">;
  step: "hour" | "day";
}

const timesOf = ({ steps }: Props["group"], step: Props["step"]) => {
  const size = (step === "hour" ? UTC_HOURS : UTC_DAYS).unit;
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

function OverTime({ group, step }: Props) {
  const [measure, setMeasure] = useState<keyof typeof MEASURES>("gpus");
  const chart = {
    kind: "lines",
    label: `${MEASURES[measure]} in each ${step}`,
    axis: step === "hour" ? UTC_HOURS : UTC_DAYS,
    times: timesOf(group, step),
  } as const;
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
          series={[{ name: "Paid", values: group.steps.map((at) => Number(at.paid_occupancy)) }]}
        />
      ) : (
        <>
          <Chart
            {...chart}
            format={formatQuantity}
            series={LEVELS.map(({ level, colour }) => ({
              name: humanise(level),
              colour,
              values: group.steps.map((at) => Number(at[level][measure])),
            }))}
          />
          <Text size="xs" c="dimmed" ta="center" mt={4}>
            Averages for the period:{" "}
            {LEVELS.map(
              ({ level }) => `${formatQuantity(group.whole[level][measure])} ${level}`,
            ).join(", ")}
            .
          </Text>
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
      description={`Each of the ${formatQuantity(total)} GPU-hours has exactly one.`}
    >
      {uses.length > 0 && (
        <div style={{ padding: 16 }}>
          <Chart
            kind={step === "hour" ? "hours" : "days"}
            label={`GPU-hours by reason in each ${step}. The table below has the totals.`}
            times={timesOf(group, step)}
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
