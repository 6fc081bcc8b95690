// A search of the market: as the address holds it, and as the server takes it.
import type { Tenant } from "../../api/clients";
import { useFilters } from "../../forms/filters";
import { positiveAmount, unlessEmpty, type Rule } from "../../forms/rules";
import { isResale, type Listing } from "../../market/listing";

const ANY = {
  term: "on_demand",
  sort: "best",
  product: "pod",
  gpus: "",
  gpu_model: "",
  tier: "",
  min_memory_gib: "",
  min_cuda: "",
  min_rocm: "",
  region: "",
  max_price: "",
  min_reliability: "",
  isolation: "",
  operator_only: "",
  offer: "",
};

export type Search = typeof ANY;
type Needs = Tenant<"ListingNeeds">;

export function useSearch() {
  return useFilters(ANY);
}

export function hasAny(search: Search, names: readonly (keyof Search)[]): boolean {
  return names.some((name) => search[name] !== ANY[name]);
}

const version: Rule = (text) => (/^\d+\.\d+$/.test(text) ? null : "Enter a version, such as 12.4.");

const RULES: Partial<Record<keyof Search, Rule>> = {
  min_cuda: unlessEmpty(version),
  min_rocm: unlessEmpty(version),
  max_price: unlessEmpty(positiveAmount),
};

export function faultIn(search: Search, name: keyof Search): string | null {
  return RULES[name]?.(search[name]) ?? null;
}

/** A filter that is half typed is left out. The server checks the choices. */
export function needsOf(search: Search) {
  const given = <Value extends string | null = string>(name: keyof Search) =>
    search[name] && !faultIn(search, name) ? (search[name] as NonNullable<Value>) : undefined;
  return {
    gpu_model: given("gpu_model"),
    tier: given<Needs["tier"]>("tier"),
    min_memory_gib: Number(search.min_memory_gib) || undefined,
    min_cuda: given("min_cuda"),
    min_rocm: given("min_rocm"),
    region: given("region"),
    max_price: given("max_price"),
    min_reliability: given("min_reliability"),
    isolation: given<Needs["isolation"]>("isolation"),
    product: given<Needs["product"]>("product"),
    operator_only: search.operator_only !== "",
  };
}

export function queryOf(search: Search) {
  return {
    ...needsOf(search),
    term: search.term as Listing["term"],
    sort: search.sort as "best" | "price" | "reliability",
    gpus: Number(search.gpus) || undefined,
    offer: search.offer || undefined,
  };
}

function addressOf(path: string, search: Partial<Search> & { bid?: string }): string {
  const usual: Record<string, string> = ANY;
  const given = Object.entries(search).filter(([name, value]) => value && value !== usual[name]);
  return `${path}?${new URLSearchParams(given)}`;
}

/** The operator's own offers go to the launch screen, which has all their terms and fittings. */
export function rentPath(listing: Listing, gpus: string): string {
  const { offer, term, region, product, price_per_gpu_hour, floor } = listing;
  if (listing.host !== "operator" || isResale(listing))
    return addressOf("/market/rent", { offer, term, product, gpus });
  const outbids = term === "interruptible" && price_per_gpu_hour !== floor;
  return addressOf("/launch", { offer, term, region, bid: outbids ? price_per_gpu_hour : "" });
}

export function bestMatchPath(search: Search): string {
  const least = search.isolation && search.isolation !== "dedicated" ? "0.125" : "1";
  return addressOf("/market/rent", { ...search, sort: "", gpus: search.gpus || least });
}

export function marketPath(search: Search): string {
  return addressOf("/market", { ...search, offer: "" });
}
