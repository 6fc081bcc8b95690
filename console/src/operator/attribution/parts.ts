// The parts that a card is divided into, which add up to exactly one card.
import type { Operator } from "../../api/clients";
import { formatNumber } from "../../format/quantity";

export type Card = Operator<"CardAccount">;
export type Part = Operator<"CardPart">;

export const KINDS: Record<Part["kind"], string> = {
  used: "Used",
  reserved_idle: "Reserved idle",
  unallocated: "Unallocated",
  driver: "Driver",
  unattributed: "Unattributed",
};

export const ALL_KINDS = Object.keys(KINDS) as Part["kind"][];

export function keyOf({ kind, lease }: Part): string {
  return `${kind} ${lease}`;
}

/** Its part of the card's memory-time; or of the memory now, until reports cover some time. */
export function weightOf(card: Card, part: Part): number {
  if (card.observed_us > 0) return part.memory_us / card.observed_us;
  return card.bytes > 0 ? part.bytes / card.bytes : 0;
}

export function weightOfKind(card: Card, kind: Part["kind"]): number {
  return card.parts.reduce((sum, part) => sum + (part.kind === kind ? weightOf(card, part) : 0), 0);
}

export function unattributedBytes(card: Card): number {
  return card.parts.find(({ kind }) => kind === "unattributed")?.bytes ?? 0;
}

export function formatEnergy(millijoules: number): string {
  const wattHours = millijoules / 3_600_000;
  const [value, unit] = wattHours < 1000 ? [wattHours, "Wh"] : [wattHours / 1000, "kWh"];
  return `${formatNumber(Math.round(value * 100) / 100)} ${unit}`;
}
