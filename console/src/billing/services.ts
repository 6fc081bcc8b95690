// The prices of what is sold apart from leases: storage and public addresses.
import { useQuery } from "@tanstack/react-query";
import { call, sharedApi, type Tenant } from "../api/clients";
import { useStorefront } from "../brand/storefront";
import { isZero } from "../format/decimal";
import { formatExactMoney } from "../format/money";

export type ServicePrice = Tenant<"ServicePrice">;
export type Service = ServicePrice["service"];

export const SERVICE_NAMES: Record<Service, string> = {
  block_volumes: "Block volumes",
  snapshots: "Snapshots",
  backups: "Backups",
  shared_files: "Shared files",
  objects: "Objects",
  public_addresses: "Public addresses",
};

export const FREE = "Free";

export function useServicePrices() {
  return useQuery({
    queryKey: ["service-prices"],
    queryFn: async () => (await call(sharedApi.GET("/v1/service-prices"))).items,
  });
}

/** `$0.10 per GiB-month`, or `Free`. Undefined until the prices have loaded. */
export function usePriceOf(): (service: Service) => string | undefined {
  const { currency } = useStorefront();
  const prices = useServicePrices().data;
  return (service) => {
    const found = prices?.find((each) => each.service === service);
    if (!found) return undefined;
    if (isZero(found.price)) return FREE;
    return `${formatExactMoney(found.price, currency)} per ${found.unit}`;
  };
}
