// Draws a chart with uPlot.
import { Paper, Text, useComputedColorScheme } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import { useEffect, useRef, useState } from "react";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { CLOCK, UTC_DAYS, UTC_HOURS } from "./axes";
import type { ChartProps, Series } from "./Chart";
import { Swatch } from "./Swatch";

const AXES = { lines: CLOCK, days: UTC_DAYS, hours: UTC_HOURS, bars: UTC_DAYS };
// None is finer than a cent, or two labels would read the same.
const STEPS = Array.from({ length: 16 }, (_, n) => [1, 2, 5].map((m) => m * 10 ** (n - 2))).flat();

type Look = { colour: string; isBroad?: boolean };
type Marks = NonNullable<ChartProps["marks"]>;
type Props = Omit<ChartProps, "series"> & { height: number; series: (Series & Look)[] };

function cssValue(variable: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(variable).trim();
}

function drawRule({ ctx }: uPlot, from: [number, number], to: [number, number], dashed = true) {
  ctx.save();
  ctx.strokeStyle = cssValue("--mantine-color-dimmed");
  ctx.lineWidth = (dashed ? 1.5 : 1) * devicePixelRatio;
  ctx.setLineDash(dashed ? [5 * devicePixelRatio, 4 * devicePixelRatio] : []);
  ctx.beginPath();
  ctx.moveTo(...from);
  ctx.lineTo(...to);
  ctx.stroke();
  ctx.restore();
}

function drawLevel(plot: uPlot, value: number, dashed: boolean) {
  const y = plot.valToPos(value, "y", true);
  drawRule(plot, [plot.bbox.left, y], [plot.bbox.left + plot.bbox.width, y], dashed);
}

const MARK_LINE = 15;

/** Each name has a line of its own above the plot, so that close marks stay legible. */
function drawMarks(plot: uPlot, marks: Marks) {
  const { ctx, bbox } = plot;
  for (const [index, { name, at }] of marks.entries()) {
    const x = plot.valToPos(at, "x", true);
    const top = (2 + index * MARK_LINE) * devicePixelRatio;
    drawRule(plot, [x, top], [x, bbox.top + bbox.height]);
    ctx.save();
    ctx.font = `600 ${11 * devicePixelRatio}px ${cssValue("--mantine-font-family")}`;
    ctx.fillStyle = cssValue("--mantine-color-text");
    ctx.textBaseline = "top";
    const needs = ctx.measureText(name).width + 5 * devicePixelRatio;
    const isLeftmost = marks.length > 1 && marks.every((other) => other.at >= at);
    const onLeft = (isLeftmost && x > needs) || x + needs > ctx.canvas.width;
    ctx.textAlign = onLeft ? "right" : "left";
    ctx.fillText(name, x + (onLeft ? -5 : 5) * devicePixelRatio, top);
    ctx.restore();
  }
}

/** A wash under a line, which turns red below zero. */
function wash(plot: uPlot, colour: string): CanvasGradient | string {
  const zero = plot.valToPos(0, "y", true);
  if (!Number.isFinite(zero)) return "transparent";
  const gradient = plot.ctx.createLinearGradient(0, zero, 0, zero + 1);
  gradient.addColorStop(0, `${colour}22`);
  gradient.addColorStop(1, `${cssValue("--mantine-color-red-5")}22`);
  return gradient;
}

/** Room for the longest label, so that no minus sign is cut off. */
function scaleWidth(labels: string[] | null): number {
  return Math.max(48, ...(labels ?? []).map((label) => 14 + 7 * label.length));
}

/** Running totals, tallest first, so that each bar is painted over the one that it is part of. */
function stack(series: Series[]): number[][] {
  let below: number[] = [];
  return series
    .map(({ values }) => (below = values.map((value, at) => (value ?? 0) + (below[at] ?? 0))))
    .reverse();
}

/** Where the bars of one of `count` series go, when each has its own part of the axis's `unit`. */
function beside(index: number, count: number, unit: number): uPlot.Series.BarsPathBuilderOpts {
  const size = (0.7 * unit) / count;
  const offset = (index - count / 2) * size;
  return {
    disp: {
      x0: { unit: 1, values: ({ data: [times] }) => Array.from(times, (at) => at + offset) },
      size: { unit: 1, values: () => [size] },
    },
  };
}

export default function Plot(props: Props) {
  const { label, kind, times, series, format, formatTick = format, max, floor, height } = props;
  const { ref: frame, width } = useElementSize<HTMLDivElement>();
  const canvas = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const [pointed, setPointed] = useState<number | null>(null);
  const scheme = useComputedColorScheme();
  const along = props.axis ?? AXES[kind];
  const bars = kind !== "lines";
  const stacked = bars && kind !== "bars";
  const level = props.reference?.value;
  // As text, so that the chart is made anew only when they differ.
  const styled = JSON.stringify(series.map(({ colour, isBroad }) => ({ colour, isBroad })));
  const marked = JSON.stringify(props.marks ?? []);

  useEffect(() => {
    if (!canvas.current || !width) return;
    const looks = JSON.parse(styled) as Look[];
    const marks = JSON.parse(marked) as Marks;
    const lone = looks.length === 1;
    // Colours are read at each draw, since the scheme's variables change after this effect.
    const axis: uPlot.Axis = {
      stroke: () => cssValue("--mantine-color-dimmed"),
      font: `11px ${cssValue("--mantine-font-family")}`,
      ticks: { show: false },
      grid: { stroke: () => cssValue("--line"), width: 1 },
    };
    const drawn = ({ colour: name, isBroad }: Look, index: number): uPlot.Series => {
      const colour = () => cssValue(`--mantine-color-${name}`);
      return bars
        ? {
            fill: colour,
            width: 0,
            paths: uPlot.paths.bars?.(
              stacked || lone
                ? { size: [0.7, 44], radius: lone ? 0.12 : 0 }
                : beside(index, looks.length, along.unit),
            ),
            points: { show: false },
          }
        : {
            stroke: isBroad ? () => `${colour()}88` : colour,
            width: isBroad ? 6 : 2,
            fill: lone ? (self) => wash(self, colour()) : undefined,
            // One reading makes no line.
            points: {
              show: ({ data }, index) =>
                [...(data[index] ?? [])].filter((value) => value != null).length === 1,
              fill: colour,
            },
          };
    };
    const margin = bars ? along.unit / 2 : 0;
    const made = new uPlot(
      {
        width,
        height,
        padding: [10 + marks.length * MARK_LINE, 26, 0, 0],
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
              return [bars ? first - margin : Math.min(first, last - along.unit), last + margin];
            },
          },
          y: {
            range: (_, least, most) => {
              const foot = Math.max(Math.min(0, least * 1.1), floor ?? -Infinity);
              return [foot, max ?? (most || foot ? Math.max(most * 1.1, -foot / 10, 0.04) : 1)];
            },
          },
        },
        axes: [
          {
            ...axis,
            incrs: along.steps,
            space: along.space,
            values: (_, ticks, _axis, _space, step) => ticks.map((at) => along.tick(at, step)),
            grid: { show: false },
            size: 14 + 16 * (along.lines ?? 1),
          },
          {
            ...axis,
            incrs: STEPS,
            size: (_, labels) => scaleWidth(labels),
            space: 28,
            values: (_, ticks) => ticks.map(formatTick),
          },
        ],
        series: [{}, ...(stacked ? looks.toReversed() : looks).map(drawn)],
        hooks: {
          setCursor: [({ cursor }) => setPointed(cursor.idx ?? null)],
          draw: [
            (self) => {
              if ((self.scales.y?.min ?? 0) < 0) drawLevel(self, 0, false);
              if (level !== undefined) drawLevel(self, level, true);
              drawMarks(self, marks);
            },
          ],
        },
      },
      undefined,
      canvas.current,
    );
    plot.current = made;
    return () => made.destroy();
  }, [width, height, bars, stacked, along, styled, marked, formatTick, max, floor, level, scheme]);

  useEffect(() => {
    plot.current?.setData([
      times,
      ...(stacked ? stack(series) : series.map(({ values }) => values)),
    ]);
  }, [
    times,
    series,
    width,
    height,
    bars,
    stacked,
    along,
    marked,
    formatTick,
    max,
    floor,
    level,
    scheme,
  ]);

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
            {along.title(at)}
          </Text>
          {series
            .filter(({ values }) => !stacked || series.length === 1 || values[pointed])
            .map(({ name, values, colour }) => (
              <Text key={name} size="xs">
                {series.length > 1 && <Swatch colour={colour} />} {name}:{" "}
                <b>{values[pointed] == null ? "none" : format(values[pointed])}</b>
              </Text>
            ))}
        </Paper>
      )}
    </div>
  );
}
