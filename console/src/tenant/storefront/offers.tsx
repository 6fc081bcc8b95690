// An offer, in words.
import type { Tenant } from "../../api/clients";
import { StateBadge } from "../../display/badges";
import { formatExactMoney } from "../../format/money";
import { formatBytes, formatNumber, plural } from "../../format/quantity";

export type Offer = Tenant<"Offer">;

export function priceOf(offer: Offer): string {
  return formatExactMoney(offer.price_per_gpu_hour, offer.currency);
}

/** A line may break between them, but not within one. */
function listed(...amounts: string[]): string {
  return amounts.map((amount) => amount.replaceAll(" ", "\u00a0")).join(" · ");
}

export function describeResources(resources: Tenant<"Resources">, times = 1): string {
  return listed(
    `${formatNumber(Math.floor((resources.cpu_millis * times) / 10) / 100)} vCPU`,
    `${formatBytes(resources.memory_bytes * times)} RAM`,
    `${formatBytes(resources.disk_bytes * times)} disk`,
  );
}

/** What comes with each GPU. */
export function describeOffer({ gpu_memory_bytes, per_gpu }: Offer): string {
  const memory = gpu_memory_bytes && listed(`${formatBytes(gpu_memory_bytes)} GPU memory`);
  return [memory, per_gpu && describeResources(per_gpu)].filter(Boolean).join(" · ");
}

export function Availability({ offer }: { offer: Offer }) {
  if (offer.available_gpus === 0) return <StateBadge state="none" label="None free now" />;
  return <StateBadge state="available" label={`${plural(offer.available_gpus, "GPU")} free`} />;
}
