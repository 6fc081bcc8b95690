// How much of an offer is free, in a few characters.
import type { Operator } from "../../api/clients";
import { formatGpus, formatNumber } from "../../format/quantity";
import { isShare } from "../../leases/isolation";

/** `8` whole GPUs, or `64 × ⅛` of the smallest share. */
export function describeStock({ isolation, sizes, available_gpus }: Operator<"Offer">): string {
  if (!isShare(isolation)) return formatNumber(available_gpus);
  const least = sizes.find(({ available }) => available > 0);
  return least ? `${formatNumber(least.available)} × ${formatGpus(least.gpus)}` : "0";
}
