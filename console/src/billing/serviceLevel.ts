// What an offer promises about outages, in words.
import type { Tenant } from "../api/clients";

/** For a list of facts. Null if outages are only not billed. */
export function describeServiceLevel(level: Tenant<"ServiceLevel"> | null): string | null {
  if (!level) return null;
  const { objective, credit, cap } = level;
  return `${objective}% of each month. Outage beyond that earns ${credit}% of its GPU price as credit, up to ${cap}% of the lease’s GPU charges`;
}
