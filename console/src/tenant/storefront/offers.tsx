// An offer, in words.
import type { Tenant } from "../../api/clients";
import { waysToRent } from "../../billing/prices";
import { isPrepaid, type Term } from "../../billing/terms";
import { StateBadge } from "../../display/badges";
import { times } from "../../format/decimal";
import { formatExactMoney } from "../../format/money";
import { formatBytes, formatGpus, formatNumber, plural } from "../../format/quantity";
import { CLASS_NAMES, isShare } from "../../leases/isolation";
import { describeProduct, isMachine } from "../../leases/products";

export type Offer = Tenant<"Offer">;
export type Size = Offer["sizes"][number];

const MIB = 2 ** 20;
const LEAST_DISK_MIB = 256;

export const INTERRUPTIBLE_MEANS =
  "When another order needs its GPUs, the lease gets a short notice and is then terminated, and its disk is wiped. It suits work that saves its progress elsewhere.";

/** Whether it lists a price for something that is paid for to its end. */
export function sellsTerms({ terms }: Offer): boolean {
  return terms.some(({ term }) => isPrepaid(term));
}

/** That term's price if the offer has one, and otherwise its first. */
export function priceOn(offer: Offer, term?: Term): Tenant<"TermPrice"> {
  const prices = waysToRent(offer);
  // A price that can be interrupted is never the headline of an offer that has another.
  const first = prices.find((price) => price.term !== "interruptible") ?? prices[0];
  const listed = { term: "on_demand", price_per_gpu_hour: offer.price_per_gpu_hour } as const;
  return prices.find((price) => price.term === term) ?? first ?? listed;
}

/** For an hour. */
export function priceOf(offer: Offer, gpus = 1, term?: Term): string {
  return formatExactMoney(times(priceOn(offer, term).price_per_gpu_hour, gpus), offer.currency);
}

/** The GPUs that prices and resources are quoted for: one, or the smallest share. */
export function unitOf({ isolation, sizes }: Offer): number {
  return isShare(isolation) ? (sizes[0]?.gpus ?? 0.125) : 1;
}

/** The fewest GPUs that the offer sells. */
export function leastOf(offer: Offer): number {
  return isShare(offer.isolation) ? unitOf(offer) : (offer.gpu_counts[0] ?? offer.lot);
}

/** What follows the price of the unit. */
export function describeUnit(offer: Offer): string {
  return isShare(offer.isolation)
    ? `per hour for ${formatGpus(unitOf(offer))} GPU`
    : "per GPU-hour";
}

/** `Billed by the second`, `Fixed terms only · In lots of 2 GPUs`. */
export function describeSale({ terms_only, billed_by, lot }: Offer): string {
  const billing = terms_only ? "Fixed terms only" : `Billed by the ${billed_by}`;
  return lot > 1 ? `${billing} · In lots of ${lot} GPUs` : billing;
}

export function describeEarlyEnd({ early_end }: Offer): string {
  if (early_end === "0") return "Costs nothing";
  return `Costs ${early_end === "100" ? "all" : `${early_end}%`} of the rest of the term`;
}

export function isAvailable({ isolation, sizes, largest_available, lot }: Offer): boolean {
  return isShare(isolation)
    ? sizes.some(({ available }) => available > 0)
    : largest_available >= lot;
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
  const cuda = offer.cuda && listed(`CUDA up to ${offer.cuda}`);
  return [memory, per_gpu && describeResources(per_gpu, unitOf(offer)), cuda]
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

/** What decides what is shared: a pod's isolation class, or else the product. `id` suits a URL. */
export function kindOf(offer: Offer) {
  if (!isMachine(offer)) return { id: offer.isolation, name: CLASS_NAMES[offer.isolation] };
  const id = offer.one_tenant_per_host ? `${offer.product}-own-host` : offer.product;
  return { id, name: describeProduct(offer) };
}

/** The most whole GPUs that one lease can have now. */
export function mostOf({ largest_available, lot }: Offer): number {
  return largest_available - (largest_available % lot);
}
