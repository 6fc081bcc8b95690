// A chart over time. The library that draws it is fetched when one is first shown.
import { Group, Skeleton, Text } from "@mantine/core";
import { lazy, Suspense } from "react";

const Plot = lazy(() => import("./Plot"));

export interface ChartProps {
  /** What the chart shows, for those who cannot see it. */
  label: string;
  /** `days` draws a bar for each UTC day. */
  kind: "lines" | "days";
  /** Seconds since 1970, ascending. */
  times: number[];
  series: { name: string; values: (number | null)[] }[];
  /** Must keep its identity between renders, or the chart is drawn anew. */
  format: (value: number) => string;
  max?: number;
  /** A level to compare with, drawn as a dashed line. */
  reference?: { name: string; value: number };
  height?: number;
}

// The brand's colour is only for a lone series, since it may be close to any of these.
const COLOURS = ["blue", "orange", "teal", "violet", "red", "green", "yellow", "gray"];
const brandVariable = () => "--mantine-color-brand-5";
const colourVariable = (index: number) => `--mantine-color-${COLOURS[index % COLOURS.length]}-5`;

export function Chart({ height = 220, ...chart }: ChartProps) {
  return (
    <div>
      <Suspense fallback={<Skeleton height={height} />}>
        <Plot
          {...chart}
          height={height}
          colourVariable={chart.series.length > 1 ? colourVariable : brandVariable}
        />
      </Suspense>
      {chart.series.length > 1 && (
        <Group gap="md" justify="center" mt={4} style={{ rowGap: 0 }}>
          {chart.series.map(({ name }, index) => (
            <Text key={name} size="xs" c="dimmed">
              <span className="dot" style={{ color: `var(${colourVariable(index)})` }} /> {name}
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
