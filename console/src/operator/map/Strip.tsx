// The whole fleet at a glance: a column for each node, and a mark for the rows in view.
import { useComputedColorScheme } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import { useEffect, type PointerEvent } from "react";
import { ALL_CONDITIONS, conditionOf, CONDITIONS, type MapNode } from "./conditions";
import classes from "./Strip.module.css";

const HEIGHT = 40;

function paint(canvas: HTMLCanvasElement, nodes: MapNode[], width: number) {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(HEIGHT * devicePixelRatio);
  const context = canvas.getContext("2d");
  if (!context) return;
  const style = getComputedStyle(canvas);
  const step = canvas.width / nodes.length;

  // Faults come last and are never thinner than two pixels, so that none is lost in a large fleet.
  for (const condition of ALL_CONDITIONS) {
    const idle = condition === "free" || condition === "off_sale";
    const least = idle || condition === "leased" ? 1 : 2 * devicePixelRatio;
    context.fillStyle = style.getPropertyValue(`--mantine-color-${CONDITIONS[condition].colour}-5`);
    context.globalAlpha = idle ? 0.3 : 1;
    nodes.forEach((node, index) => {
      const left = Math.round(index * step);
      const wide = Math.max(least, Math.round((index + 1) * step) - left - (step > 5 ? 1 : 0));
      const tall = canvas.height / node.gpus.length;
      node.gpus.forEach((gpu, place) => {
        if (conditionOf(node, gpu) === condition)
          context.fillRect(left, place * tall, wide, tall - 1);
      });
    });
  }
}

interface Props {
  nodes: MapNode[];
  topRow: number;
  pageRows: number;
  onPick: (row: number) => void;
}

/** It only repeats the grid and its scroll bar, so it is hidden from assistive technology. */
export function Strip({ nodes, topRow, pageRows, onPick }: Props) {
  const { ref, width } = useElementSize<HTMLCanvasElement>();
  const scheme = useComputedColorScheme();
  useEffect(() => {
    if (ref.current && width > 0) paint(ref.current, nodes, width);
  }, [ref, nodes, width, scheme]);

  function pick({ buttons, clientX, currentTarget }: PointerEvent) {
    const { left, width } = currentTarget.getBoundingClientRect();
    if (buttons === 1) onPick(((clientX - left) / width) * nodes.length);
  }

  const share = (rows: number) => `${(100 * rows) / nodes.length}%`;
  const top = Math.min(topRow, nodes.length - pageRows);
  return (
    <div className={classes.frame} aria-hidden>
      <div className={classes.strip} onPointerDown={pick} onPointerMove={pick}>
        <canvas ref={ref} style={{ height: HEIGHT }} />
        <div className={classes.inView} style={{ left: share(top), width: share(pageRows) }} />
      </div>
    </div>
  );
}
