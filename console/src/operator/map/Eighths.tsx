// A GPU's eight eighths as one element: a gradient colours them, and a mask cuts them apart.
import type { CSSProperties } from "react";
import { CONDITIONS, type Condition } from "./conditions";
import classes from "./Eighths.module.css";

// Neighbouring holders take turns, so that the boundary between them shows.
const HOLDER_SHADES = ["var(--mantine-color-blue-filled)", "var(--mantine-color-blue-4)"];

function bands(shares: number[]): string {
  let from = 0;
  const stops = shares.map((eighths, index) => {
    const stop = `${HOLDER_SHADES[index % 2]} ${from * 12.5}% ${(from + eighths) * 12.5}%`;
    from += eighths;
    return stop;
  });
  return `linear-gradient(90deg, ${[...stops, "transparent 0 100%"].join(", ")})`;
}

/** `shares` has each holder's eighths. */
export function Eighths({ condition, shares }: { condition: Condition; shares: number[] }) {
  const style = {
    "--held": bands(shares),
    "--ink": `var(--mantine-color-${CONDITIONS[condition].colour}-5)`,
  } as CSSProperties;
  return <span className={classes.eighths} data-condition={condition} style={style} />;
}
