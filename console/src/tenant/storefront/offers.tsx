// An offer, in words.
import type { Tenant } from "../../api/clients";
import { StateBadge } from "../../display/badges";
import { times } from "../../format/decimal";
import { formatExactMoney } from "../../format/money";
import { formatBytes, formatGpus, formatNumber, plural } from "../../format/quantity";
import { isShare } from "../../leases/isolation";

export type Offer = Tenant<"Offer">;
export type Size = Offer["sizes"][number];

const MIB = 2 ** 20;
const LEAST_DISK_MIB = 256;

/** For an hour. */
export function priceOf(offer: Offer, gpus = 1): string {
  return formatExactMoney(times(offer.price_per_gpu_hour, gpus), offer.currency);
}

/** The fewest GPUs that the offer sells. */
export function leastOf({ isolation, sizes }: Offer): number {
  return isShare(isolation) ? (sizes[0]?.gpus ?? 0.125) : 1;
}

/** What follows the price of the least. */
export function describeUnit(offer: Offer): string {
  return isShare(offer.isolation)
    ? `per hour for ${formatGpus(leastOf(offer))} GPU`
    : "per GPU-hour";
}

export function isAvailable({ isolation, sizes, available_gpus }: Offer): boolean {
  return isShare(isolation) ? sizes.some(({ available }) => available > 0) : available_gpus > 0;
}

/** A line may break between them, but not within one. */
function listed(...amounts: string[]): string {
  return amounts.map((amount) => amount.replaceAll(" ", "\u00a0")).join(" · ");
}

export function describeResources(resources: Tenant<"Resources">, gpus = 1): string {
  const disk = gpus && Math.max(Math.floor((resources.disk_bytes * gpus) / MIB), LEAST_DISK_MIB);
  return listed(
    `${formatNumber(Math.floor((resources.cpu_millis * gpus) / 10) / 100)} vCPU`,
    `${formatBytes(resources.memory_bytes * gpus)} RAM`,
    `${formatBytes(disk * MIB)} disk`,
  );
}

/** What comes with each GPU, or with the smallest share. */
export function describeOffer(offer: Offer): string {
  const { isolation, sizes, per_gpu } = offer;
  const bytes = isShare(isolation) ? sizes[0]?.memory_bytes : offer.gpu_memory_bytes;
  const memory = bytes && listed(`${formatBytes(bytes)} GPU memory`);
  return [memory, per_gpu && describeResources(per_gpu, leastOf(offer))]
    .filter(Boolean)
    .join(" · ");
}

export function Availability({ offer }: { offer: Offer }) {
  if (!isAvailable(offer)) return <StateBadge state="none" label="None free now" />;
  const free = isShare(offer.isolation)
    ? plural(Math.max(...offer.sizes.map(({ available }) => available)), "share")
    : plural(offer.available_gpus, "GPU");
  return <StateBadge state="available" label={`${free} free`} />;
}

/** `NVIDIA H100`, or `NVIDIA H100 shares`. */
export function titleOf({ gpu_model, isolation }: Offer): string {
  return isShare(isolation) ? `${gpu_model} shares` : gpu_model;
}
