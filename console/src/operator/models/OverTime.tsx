// A model's figures by the hour or by the day.
import { NativeSelect } from "@mantine/core";
import { ChartLine } from "lucide-react";
import { useState } from "react";
import { UTC_DAYS, UTC_HOURS } from "../../charts/axes";
import { Chart, type ChartProps } from "../../charts/Chart";
import { Panel } from "../../display/Panel";
import { Empty } from "../../display/states";
import { formatCompact, formatNumber } from "../../format/quantity";
import { formatMillis } from "../../format/time";
import { DAY, epochSeconds, stepsOf, tokenSeries } from "../../inference/series";
import { useDrawnMoney, type Figures } from "./figures";

const HOUR = 3600;
// The server sums by the day once a period is longer than this.
const MOST_HOURS = 73;

function useCharts(figures: Figures, isSold: boolean) {
  const money = useDrawnMoney(figures.currency);
  const isHourly = epochSeconds(figures.to) - epochSeconds(figures.from) <= MOST_HOURS * HOUR;
  const times = stepsOf(figures, isHourly ? HOUR : DAY);
  const known = new Map(figures.periods.map((period) => [epochSeconds(period.from), period]));
  const periods = times.map((time) => known.get(time));
  const bars = {
    kind: isHourly ? "hours" : "days",
    times,
    format: formatNumber,
    formatTick: formatCompact,
  } as const;
  const lines = { kind: "lines", axis: isHourly ? UTC_HOURS : UTC_DAYS } as const;
  const amounts = (name: "revenue" | "cost") => periods.map((each) => Number(each?.[name] ?? 0));

  function waits(name: "latency" | "time_to_first_token") {
    const timed = figures.periods.filter((period) => period[name].p50_ms !== null);
    return {
      ...lines,
      times: timed.map(({ from }) => epochSeconds(from)),
      series: (["p50", "p95", "p99"] as const).map((rank) => ({
        name: rank,
        values: timed.map((period) => period[name][`${rank}_ms`]),
      })),
      format: formatMillis,
    };
  }

  const charts: Record<string, Omit<ChartProps, "label">> = {
    ...(isSold && {
      "Revenue and cost": {
        ...lines,
        times,
        series: [
          { name: "Revenue", values: amounts("revenue") },
          { name: "Cost", values: amounts("cost") },
        ],
        format: money,
      },
    }),
    Tokens: { ...bars, series: tokenSeries(periods.map((each) => each?.counts)) },
    Requests: {
      ...bars,
      series: [{ name: "Requests", values: periods.map((each) => each?.counts.requests ?? 0) }],
    },
    "Time to first token": waits("time_to_first_token"),
    Latency: waits("latency"),
  };
  return { charts, by: isHourly ? "hour" : "day" };
}

export function OverTime({ figures, isSold }: { figures: Figures; isSold: boolean }) {
  const { charts, by } = useCharts(figures, isSold);
  const [shown, setShown] = useState(Object.keys(charts)[0] ?? "");
  const chart = charts[shown];
  return (
    <Panel
      title="Over time"
      description={`By the ${by}, in UTC.`}
      actions={
        <NativeSelect
          aria-label="Chart"
          size="xs"
          data={Object.keys(charts)}
          value={shown}
          onChange={({ target }) => setShown(target.value)}
        />
      }
    >
      {chart && chart.times.length > 0 && figures.periods.length > 0 ? (
        <Chart key={shown} label={`${shown} by ${by}`} {...chart} />
      ) : (
        <Empty icon={ChartLine} title="Nothing in this period" />
      )}
    </Panel>
  );
}
