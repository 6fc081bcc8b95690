// Rows of bars under a scale of days. It is a list of lists, which is how a phone shows it.
import { Tooltip } from "@mantine/core";
import { CalendarClock, Play, TriangleAlert, Wrench } from "lucide-react";
import type { CSSProperties } from "react";
import { Link } from "wouter";
import { TextLink } from "../display/TextLink";
import classes from "./Gantt.module.css";
import { describeBar, inLanes, lookOf, LOOKS, type Row } from "./rows";
import { placeIn, type Period, type Tick } from "./spans";

const ICONS = {
  reservation: CalendarClock,
  term: Play,
  at_risk: TriangleAlert,
  maintenance: Wrench,
};

function between(left: number, right: number, lane = 0) {
  const style = { "--left": `${100 * left}%`, "--width": `${100 * (right - left)}%` };
  return { ...style, "--lane": lane + 1 } as CSSProperties;
}

export function Legend() {
  return (
    <ul className={classes.legend} aria-label="Legend">
      {(Object.keys(LOOKS) as (keyof typeof LOOKS)[]).map((look) => {
        const Icon = ICONS[look];
        return (
          <li key={look}>
            <span className={classes.swatch} data-look={look}>
              <Icon size={12} />
            </span>
            {LOOKS[look]}
          </li>
        );
      })}
      <li>
        <span className={classes.nowSwatch} />
        Now
      </li>
    </ul>
  );
}

interface Props {
  rows: Row[];
  period: Period;
  ticks: Tick[];
  now: number;
  withCustomers: boolean;
}

function Bars({
  row,
  period,
  withCustomers,
}: Omit<Props, "rows" | "ticks" | "now"> & { row: Row }) {
  return (
    <ul className={classes.track} aria-label={row.name}>
      {inLanes(row.bars, period).map(({ bar, left, right, lane }) => {
        const look = lookOf(bar);
        const Icon = ICONS[look];
        const details = describeBar(bar, withCustomers);
        return (
          <li key={bar.id} style={between(left, right, lane)}>
            <Tooltip label={`${bar.name}: ${details}`} multiline maw={300} openDelay={150}>
              <Link href={bar.href} className={classes.bar} data-look={look}>
                <Icon size={13} />
                <span className={classes.name}>{bar.name}</span>{" "}
                <span className={classes.details}>{details}</span>
              </Link>
            </Tooltip>
          </li>
        );
      })}
    </ul>
  );
}

export function Gantt({ rows, ticks, now, ...shared }: Props) {
  const { period } = shared;
  const holdsNow = ({ from, to }: Period) => from <= now && now < to;
  const over = ({ from, to }: Period) => between(placeIn(period, from), placeIn(period, to));
  return (
    <div className={classes.gantt}>
      <div className={classes.scale} data-dense={ticks.length > 10 || undefined} aria-hidden>
        {ticks.map((tick) => (
          <div
            key={tick.from}
            style={over(tick)}
            data-weekend={tick.isWeekend || undefined}
            data-now={holdsNow(tick) || undefined}
          >
            <span>
              {tick.above && <small>{tick.above}</small>}
              {tick.label}
            </span>
          </div>
        ))}
        {holdsNow(period) && <i className={classes.now} style={over({ from: now, to: now })} />}
      </div>
      <ul className={classes.rows} aria-label="Calendar">
        {rows.map((row) => (
          <li key={row.id}>
            <div className={classes.label}>
              <TextLink href={row.href}>{row.name}</TextLink>
              <small>{row.under}</small>
            </div>
            <Bars row={row} {...shared} />
          </li>
        ))}
      </ul>
    </div>
  );
}
