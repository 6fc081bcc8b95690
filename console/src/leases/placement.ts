// The words for where a lease lies, and for why there is no room for one.
import type { Tenant } from "../api/clients";
import { formatSpan } from "../format/time";

export type Wish = Tenant<"Wish">;
export type Shortage = Tenant<"Shortage">;
export type Closeness = NonNullable<Wish["within"]>;

/** Loosest first. */
export const CLOSENESS_NAMES: Record<Closeness, string> = {
  region: "One region",
  block: "One fabric block",
  switch: "One leaf switch",
  nvlink_domain: "One NVLink domain",
};

export const CLOSENESS_CHOICES = Object.entries(CLOSENESS_NAMES).map(([value, label]) => ({
  value,
  label,
}));

export const WAIT_CHOICES = ["15m", "1h", "4h", "12h", "24h"].map((value) => ({
  value,
  label: formatSpan(value),
}));
