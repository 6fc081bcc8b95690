// What renting will cost, worked out before it is ordered.
import type { Tenant } from "../api/clients";
import { scaled, sum, times } from "../format/decimal";
import { BASE_UNITS, isFixedTerm, isMeter, type Item, type Term } from "./terms";

/** How long a term is if it begins then. A month ends on the same day of the next, or on its last. */
function hoursOf(term: Term, from: number): number {
  if (!isFixedTerm(term)) return 0;
  if (term !== "monthly") return 24 * { days_3: 3, days_7: 7, days_30: 30 }[term];
  const start = new Date(from);
  const daysIn = (monthsOn: number) =>
    new Date(Date.UTC(start.getUTCFullYear(), start.getUTCMonth() + monthsOn + 1, 0)).getUTCDate();
  return 24 * (daysIn(0) - Math.max(0, start.getUTCDate() - daysIn(1)));
}

/** What is rented: GPUs, and the hourly price of the vCPUs, RAM and disk that come with them. */
export interface Rented {
  gpus: number;
  extrasPerHour: string;
}

export function costPerHour(price: Tenant<"TermPrice">, { gpus, extrasPerHour }: Rented): string {
  return sum([times(price.price_per_gpu_hour, gpus), extrasPerHour]);
}

/** Before tax. */
export function costOfTerm(price: Tenant<"TermPrice">, rented: Rented, from: number): string {
  return times(costPerHour(price, rented), hoursOf(price.term, from));
}

interface Period {
  starts_at?: string | null;
  ends_at?: string | null;
}

/** The length of a reserved period; zero while it has no end, or ends before it starts. */
export function secondsOfPeriod({ starts_at, ends_at }: Period, now: number): number {
  if (!ends_at) return 0;
  const from = starts_at ? Date.parse(starts_at) : now;
  return Math.max(0, Math.round((Date.parse(ends_at) - from) / 1000));
}

/** What an order of a fixed term or a reserved period holds from credit, before tax. */
export function costHeld(
  price: Tenant<"TermPrice">,
  rented: Rented,
  period: Period,
  now: number,
): string {
  return price.term === "reserved"
    ? scaled(costPerHour(price, rented), secondsOfPeriod(period, now), 3600)
    : costOfTerm(price, rented, period.starts_at ? Date.parse(period.starts_at) : now);
}

/** A meter that has an included amount is left out: its cost depends on the whole month's use. */
export function extrasPerHour(meters: Tenant<"MeterPrice">[], has: Tenant<"Resources">): string {
  const mib = (bytes: number) => bytes / 2 ** 20;
  const levels: Partial<Record<Item, number>> = {
    vcpu: has.cpu_millis,
    ram: mib(has.memory_bytes),
    storage: mib(has.disk_bytes),
  };
  return sum(
    meters.map(({ meter, price, included }) =>
      isMeter(meter) && !included
        ? scaled(price, Math.floor(3600 * (levels[meter] ?? 0)), BASE_UNITS[meter].inUnit)
        : "0",
    ),
  );
}
