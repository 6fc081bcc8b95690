// The words for where a lease lies, and for why there is no room for one.
import type { Tenant } from "../api/clients";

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
