// The words for the terms that GPUs are rented on, and for what a charge is for.
import type { Tenant } from "../api/clients";
import { formatExactMoney } from "../format/money";
import { formatUnits } from "../format/quantity";

export type Term = Tenant<"TermPrice">["term"];
export type FixedTerm = Exclude<Term, "on_demand" | "reserved" | "interruptible">;
export type Item = Tenant<"MeterPrice">["meter"];
type Tokens = "input_tokens" | "cached_tokens" | "output_tokens";
/** What an offer can price, beside its GPUs. */
export type Meter = Exclude<Item, "gpu" | Tokens | "fee" | "promotion" | "service_credit">;

export const TERM_NAMES: Record<Term, string> = {
  on_demand: "On demand",
  days_3: "3 days",
  days_7: "7 days",
  days_30: "30 days",
  monthly: "1 month",
  reserved: "Reserved",
  interruptible: "Interruptible",
};

/** What a term with no length of its own means, in a line. */
export const TERM_NOTES: Partial<Record<Term, string>> = {
  on_demand: "End at any time",
  interruptible: "May end at short notice",
  reserved: "For a period you choose",
};

export const FIXED_TERMS: FixedTerm[] = ["days_3", "days_7", "days_30", "monthly"];

/** Whether it has a length of its own. `reserved` is for a period that the order gives. */
export function isFixedTerm(term: Term): term is FixedTerm {
  return FIXED_TERMS.some((fixed) => fixed === term);
}

/** Whether it has an end, and its whole cost is held from credit. */
export function isPrepaid(term: Term): boolean {
  return isFixedTerm(term) || term === "reserved";
}

export const ITEM_NAMES: Record<Item, string> = {
  gpu: "GPU time",
  storage: "Storage",
  egress: "Egress",
  address: "Addresses",
  vcpu: "vCPUs",
  ram: "RAM",
  input_tokens: "Input tokens",
  cached_tokens: "Cached input tokens",
  output_tokens: "Output tokens",
  fee: "Fee",
  promotion: "Promotional credit",
  service_credit: "Service credit",
};

export const METER_UNITS: Record<Meter, string> = {
  storage: "GiB-month",
  egress: "GB",
  address: "address-hour",
  vcpu: "vCPU-hour",
  ram: "GiB-hour",
};

/** What events count each item in, and how many of those make the unit that it is priced by. */
export const BASE_UNITS: Record<Meter, { name: string; inUnit: number }> = {
  storage: { name: "MiB-seconds", inUnit: 730 * 3600 * 1024 },
  egress: { name: "Bytes", inUnit: 1e9 },
  address: { name: "Address-seconds", inUnit: 3600 },
  vcpu: { name: "vCPU-milliseconds", inUnit: 3_600_000 },
  ram: { name: "MiB-seconds", inUnit: 1024 * 3600 },
};

export function isMeter(item: Item): item is Meter {
  return item in BASE_UNITS;
}

export function isTokens(item: Item): item is Tokens {
  return item === "input_tokens" || item === "cached_tokens" || item === "output_tokens";
}

/** Whether a line of it is a quantity at a price, and not only an amount. */
export function hasQuantity(item: Item): boolean {
  return item === "gpu" || isMeter(item) || isTokens(item);
}

/** `$0.05 per GB, after 100 GB included each month`. */
export function describeMeter(meter: Tenant<"MeterPrice">, currency: string): string {
  const price = `${formatExactMoney(meter.price, currency)} per ${meter.unit}`;
  if (!meter.included) return price;
  return `${price}, after ${formatUnits(String(meter.included), meter.unit)} included each month`;
}

/** What is charged apart from GPU time, for a list of facts. */
export function meterFacts(meters: Tenant<"MeterPrice">[], currency: string) {
  return Object.fromEntries(
    meters.map((meter) => [ITEM_NAMES[meter.meter], describeMeter(meter, currency)]),
  );
}
