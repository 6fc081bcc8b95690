// A tax as it falls on one buyer, in words.
import type { Tenant } from "../api/clients";

/** `VAT 19% (DE)`, or `VAT 19% (DE), reverse charge`. */
export function describeTax({ name, rate, jurisdiction, reverse_charged }: Tenant<"Tax">): string {
  return `${name} ${rate}% (${jurisdiction})${reverse_charged ? ", reverse charge" : ""}`;
}
