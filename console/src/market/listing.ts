// A listing, in words.
import type { Tenant } from "../api/clients";
import { formatPercent } from "../format/quantity";

export type Listing = Tenant<"Listing">;

export const TIER_NAMES: Record<Listing["tier"], string> = {
  flagship: "Flagship",
  data_centre: "Data centre",
  workstation: "Workstation",
  consumer: "Consumer",
  other: "Other",
};

/** The rest of another customer's term, which is sold whole. */
export function isResale({ term }: Listing): boolean {
  return term === "reserved";
}

/** An operator's offer has one listing for each region and model. */
export function keyOf({ offer, term, region, gpu_model }: Listing): string {
  return [offer, term, region, gpu_model].join(" ");
}

export function describeRuntime({ cuda, rocm }: Listing): string | null {
  return rocm ? `ROCm ${rocm}` : cuda && `CUDA up to ${cuda}`;
}

/** A reliability, or a part of one, to one place. */
export function formatScore(percent: string): string {
  return formatPercent(Number(percent) / 100);
}
