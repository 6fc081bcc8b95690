// A chart of lines or bars. The library that draws it is fetched when one is first shown.
import { Group, Skeleton, Text } from "@mantine/core";
import { lazy, Suspense } from "react";
import type { Axis } from "./axes";
import { Swatch } from "./Swatch";

const Plot = lazy(() => import("./Plot"));

export interface Series {
  name: string;
  values: (number | null)[];
  /** One of the theme's, with its shade: `blue-5`. */
  colour?: string;
  /** A broad line still shows when the next one runs along it. */
  isBroad?: boolean;
}

export interface ChartProps {
  /** What the chart shows, for those who cannot see it. */
  label: string;
  /**
   * `days` draws a bar for each UTC day, and `hours` for each hour. Their series are stacked, and
   * those of `bars` stand side by side.
   */
  kind: "lines" | "days" | "hours" | "bars";
  /** Ascending. Seconds since 1970, unless `axis` measures something else. */
  times: number[];
  /** In place of the kind's own. Must keep its identity between renders. */
  axis?: Axis;
  /** For an axis whose ticks do not say what they are. */
  axisName?: string;
  series: Series[];
  /** Must keep its identity between renders, or the chart is drawn anew. */
  format: (value: number) => string;
  /** A shorter `format`, for the scale. */
  formatTick?: (value: number) => string;
  max?: number;
  /** Anything lower runs off the foot of the chart. */
  floor?: number;
  /** A level to compare with, drawn as a dashed line. */
  reference?: { name: string; value: number };
  /** Places along the axis to point out. `label` should tell of them too. */
  marks?: { name: string; at: number }[];
  height?: number;
}

// The brand's colour is only for a lone series, since it may be close to any of these.
const COLOURS = ["blue", "orange", "teal", "violet", "red", "green", "yellow", "gray"];

/** Once each has been used, they come round again in a darker shade. */
function colourAt(index: number): string {
  return `${COLOURS[index % COLOURS.length]}-${index < COLOURS.length ? 5 : 9}`;
}

export function Chart({ height = 220, ...chart }: ChartProps) {
  const series = chart.series.map((one, index, all) => ({
    ...one,
    colour: one.colour ?? (all.length > 1 ? colourAt(index) : "brand-5"),
  }));
  return (
    <div>
      <Suspense fallback={<Skeleton height={height} />}>
        <Plot {...chart} series={series} height={height} />
      </Suspense>
      {chart.axisName && (
        <Text size="xs" c="dimmed" ta="center">
          {chart.axisName}
        </Text>
      )}
      {(series.length > 1 || chart.series[0]?.colour) && (
        <Group gap="md" justify="center" mt={4} style={{ rowGap: 0 }}>
          {series.map(({ name, colour }) => (
            <Text key={name} size="xs" c="dimmed">
              <Swatch colour={colour} /> {name}
            </Text>
          ))}
        </Group>
      )}
      {chart.reference && (
        <Text size="xs" c="dimmed" ta="center" mt={4}>
          <span className="dashes" /> {chart.reference.name}
        </Text>
      )}
    </div>
  );
}
