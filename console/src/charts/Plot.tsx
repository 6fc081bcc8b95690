// Draws a chart with uPlot.
import { Paper, Text, useComputedColorScheme } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import { useEffect, useRef, useState } from "react";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { formatClock, formatExactTime, formatUtcDate, formatUtcDay } from "../format/time";
import type { ChartProps } from "./Chart";

const DAY = 86_400;
// None is finer than a cent, or two labels would read the same.
const STEPS = Array.from({ length: 16 }, (_, n) => [1, 2, 5].map((m) => m * 10 ** (n - 2))).flat();

type Props = ChartProps & { height: number; colourVariable: (index: number) => string };

function cssValue(variable: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(variable).trim();
}

function timeAxis(kind: ChartProps["kind"]): uPlot.Axis {
  if (kind === "days") {
    const incrs = [1, 2, 3, 7, 14, 30, 60, 120].map((days) => days * DAY);
    return { incrs, space: 60, values: (_, ticks) => ticks.map((t) => formatUtcDay(t * 1000)) };
  }
  return {
    space: 80,
    incrs: [1, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21_600, 43_200, DAY],
    values: (_, ticks, _axis, _space, step) =>
      ticks.map((t) => formatClock(t * 1000).slice(0, step < 60 ? 8 : 5)),
  };
}

function drawLevel(plot: uPlot, value: number) {
  const { ctx, bbox } = plot;
  const y = plot.valToPos(value, "y", true);
  ctx.save();
  ctx.strokeStyle = cssValue("--mantine-color-dimmed");
  ctx.lineWidth = 1.5 * devicePixelRatio;
  ctx.setLineDash([5 * devicePixelRatio, 4 * devicePixelRatio]);
  ctx.beginPath();
  ctx.moveTo(bbox.left, y);
  ctx.lineTo(bbox.left + bbox.width, y);
  ctx.stroke();
  ctx.restore();
}

export default function Plot(props: Props) {
  const { label, kind, times, series, format, max, height, colourVariable } = props;
  const { ref: frame, width } = useElementSize<HTMLDivElement>();
  const canvas = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const [pointed, setPointed] = useState<number | null>(null);
  const scheme = useComputedColorScheme();
  const count = series.length;
  const level = props.reference?.value;

  useEffect(() => {
    if (!canvas.current || !width) return;
    // Colours are read at each draw, since the scheme's variables change after this effect.
    const axis: uPlot.Axis = {
      stroke: () => cssValue("--mantine-color-dimmed"),
      font: `11px ${cssValue("--mantine-font-family")}`,
      ticks: { show: false },
      grid: { stroke: () => cssValue("--line"), width: 1 },
    };
    const bars = kind === "days";
    const drawn = (index: number): uPlot.Series => {
      const colour = () => cssValue(colourVariable(index));
      return bars
        ? {
            fill: colour,
            width: 0,
            paths: uPlot.paths.bars?.({ size: [0.7, 44], radius: 0.12 }),
            points: { show: false },
          }
        : {
            stroke: colour,
            width: 2,
            fill: count === 1 ? () => `${colour()}22` : undefined,
            // One reading makes no line.
            points: { show: ({ data }) => data[0].length === 1, fill: colour },
          };
    };
    const margin = bars ? DAY / 2 : 0;
    const made = new uPlot(
      {
        width,
        height,
        padding: [10, 26, 0, 0],
        legend: { show: false },
        cursor: {
          y: false,
          drag: { x: false, y: false },
          points: { show: bars ? false : undefined },
        },
        scales: {
          x: {
            time: false,
            range: ({ data: [times] }) => {
              const [first, last] = [times[0] ?? 0, times[times.length - 1] ?? 0];
              return [Math.min(first, last - 60) - margin, last + margin];
            },
          },
          y: { range: (_, _least, most) => [0, max ?? (most ? Math.max(most * 1.1, 0.04) : 1)] },
        },
        axes: [
          { ...axis, ...timeAxis(kind), grid: { show: false }, size: 30 },
          { ...axis, incrs: STEPS, size: 62, space: 28, values: (_, ticks) => ticks.map(format) },
        ],
        series: [{}, ...Array.from({ length: count }, (_, index) => drawn(index))],
        hooks: {
          setCursor: [({ cursor }) => setPointed(cursor.idx ?? null)],
          draw: level === undefined ? [] : [(self) => drawLevel(self, level)],
        },
      },
      undefined,
      canvas.current,
    );
    plot.current = made;
    return () => made.destroy();
  }, [width, height, kind, count, format, max, level, scheme, colourVariable]);

  useEffect(() => {
    plot.current?.setData([times, ...series.map(({ values }) => values)]);
  }, [times, series, width, height, kind, format, max, level, scheme]);

  const at = pointed === null ? undefined : times[pointed];
  return (
    <div ref={frame} role="img" aria-label={label} style={{ position: "relative", height }}>
      <div ref={canvas} style={{ position: "absolute" }} />
      {pointed !== null && at !== undefined && (
        <Paper
          withBorder
          shadow="sm"
          px="xs"
          py={6}
          pos="absolute"
          top={0}
          style={{
            pointerEvents: "none",
            ...(pointed > times.length / 2 ? { left: 70 } : { right: 0 }),
          }}
        >
          <Text size="xs" c="dimmed">
            {(kind === "days" ? formatUtcDate : formatExactTime)(at * 1000)}
          </Text>
          {series.map(({ name, values }) => (
            <Text key={name} size="xs">
              {name}: <b>{values[pointed] == null ? "none" : format(values[pointed])}</b>
            </Text>
          ))}
        </Paper>
      )}
    </div>
  );
}
