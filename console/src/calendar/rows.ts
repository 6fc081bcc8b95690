// Sorts the calendar's entries into rows, and each row's bars into lanes.
import type { Tenant } from "../api/clients";
import { sentence } from "../api/problem";
import { formatGpus, plural } from "../format/quantity";
import { formatTime } from "../format/time";
import { placeIn, type Period } from "./spans";

export type Entry = Tenant<"CalendarEntry">;

export interface Bar extends Entry {
  href: string;
  /** How many nodes it stands for. */
  nodes: number;
}

export interface Row {
  id: string;
  name: string;
  under: string;
  href: string;
  bars: Bar[];
}

export const LOOKS = {
  reservation: "Reservation",
  term: "Running term",
  at_risk: "At risk",
  maintenance: "Maintenance",
};

export const lookOf = ({ kind, risk }: Entry): keyof typeof LOOKS => (risk ? "at_risk" : kind);

function grouped(entries: Entry[], key: "id" | "node") {
  const groups = new Map<string, [Entry, ...Entry[]]>();
  for (const entry of entries) {
    const group = groups.get(entry[key]);
    if (group) group.push(entry);
    else groups.set(entry[key], [entry]);
  }
  return [...groups.values()];
}

const byName = new Intl.Collator("en", { numeric: true });
const isAtRisk = ({ bars }: Row) => Number(bars.some(({ risk }) => risk));

/** Those with a reservation at risk come first, so that a large fleet does not hide them. */
export function rowsByNode(entries: Entry[]): Row[] {
  const rows = grouped(entries, "node").map((group) => {
    const [{ node, node_name, region }] = group;
    const href = `/nodes/${node}`;
    const bars = group.map((entry) => ({
      ...entry,
      nodes: 1,
      href: entry.kind === "maintenance" ? href : `/leases/${entry.id}`,
    }));
    return { id: node, name: node_name ?? node, under: region, href, bars };
  });
  return rows.sort((a, b) => isAtRisk(b) - isAtRisk(a) || byName.compare(a.name, b.name));
}

const endOf = ({ ends_at }: Entry) => (ends_at ? Date.parse(ends_at) : Infinity);

/** A lease's row has the windows of its nodes. The others are on nodes of leases with no term. */
export function rowsByLease(entries: Entry[]): Row[] {
  const windows = entries.filter(({ kind }) => kind === "maintenance");
  const leases = entries.filter(({ kind }) => kind !== "maintenance");
  const barsOf = (some: Entry[], href: string) => some.map((one) => ({ ...one, href, nodes: 1 }));
  const rows = grouped(leases, "id").map((members) => {
    const [lease] = members;
    const href = `/leases/${lease.id}`;
    const risk = members.find(({ risk }) => risk)?.risk ?? null;
    const own = windows.filter((window) => members.some(({ node }) => node === window.node));
    const bars = [{ ...lease, risk, href, nodes: members.length }, ...barsOf(own, href)];
    return { id: lease.id, name: lease.name, under: lease.region, href, bars };
  });
  const rest = windows.filter((window) => !leases.some(({ node }) => node === window.node));
  const href = "/leases";
  const others = { id: "", name: "Other leases", under: "", href, bars: barsOf(rest, href) };
  return rest.length > 0 ? [...rows, others] : rows;
}

export function matches(row: Row, search: string): boolean {
  const texts = [row.name, row.under, ...row.bars.flatMap((bar) => [bar.name, bar.organisation])];
  return texts.some((text) => text?.toLowerCase().includes(search.toLowerCase()));
}

// Of the period. A shorter bar could not be seen or pressed.
const NARROWEST = 0.025;

/** Each bar takes the first lane in which it covers no other. */
export function inLanes(bars: Bar[], period: Period) {
  const ends: number[] = [];
  return bars
    .map((bar) => {
      const left = Math.min(placeIn(period, Date.parse(bar.starts_at)), 1 - NARROWEST);
      return { bar, left, right: Math.max(placeIn(period, endOf(bar)), left + NARROWEST) };
    })
    .sort((a, b) => a.left - b.left)
    .map((placed) => {
      const free = ends.findIndex((end) => end <= placed.left);
      const lane = free < 0 ? ends.length : free;
      ends[lane] = placed.right;
      return { ...placed, lane };
    });
}

/** All that a bar says beyond its name. */
export function describeBar(bar: Bar, withCustomer: boolean): string {
  const { kind, gpus, nodes, organisation, starts_at, ends_at, risk } = bar;
  const what = LOOKS[kind] + (withCustomer && organisation ? ` of ${organisation}` : "");
  const size =
    gpus &&
    `${formatGpus(gpus)} ${gpus > 1 ? "GPUs" : "GPU"}` +
      (nodes > 1 ? ` on each of ${plural(nodes, "node")}` : "");
  const open = kind === "maintenance" ? "until further notice" : "and renewing";
  const when = `from ${formatTime(starts_at)} ${ends_at ? `to ${formatTime(ends_at)}` : open}`;
  const facts = [what, size, when].filter(Boolean).join(", ");
  return `${facts}.${risk ? ` At risk. ${sentence(risk)}` : ""}`;
}
