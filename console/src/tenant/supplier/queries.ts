// What more than one of a supplier's screens reads.
import { useQuery } from "@tanstack/react-query";
import { useCan } from "../../accounts/session";
import { call, everyPage, tenantApi, type Tenant } from "../../api/clients";
import { hasStatus } from "../../api/problem";

export type Supplier = Tenant<"Supplier">;
export type SuppliedNode = Tenant<"SuppliedNode">;

/** Null if the organisation has not applied. */
export function useSupplier() {
  return useQuery({
    queryKey: ["supplier"],
    queryFn: () =>
      call(tenantApi.GET("/v1/supplier")).catch((error: unknown) => {
        if (hasStatus(error, 404)) return null;
        throw error;
      }),
    refetchInterval: ({ state }) => (state.data ? 10_000 : false),
  });
}

/** Whether this person may add, verify and list nodes. */
export function useMaySupply(): boolean {
  const isApproved = useSupplier().data?.state === "approved";
  return useCan()("administer") && isApproved;
}

export function useMarketTerms() {
  return useQuery({
    queryKey: ["public", "market-terms"],
    queryFn: () => call(tenantApi.GET("/v1/market/terms")),
  });
}

/** For approved suppliers only. */
export function usePriceGuides() {
  return useQuery({
    queryKey: ["price-guides"],
    queryFn: async () => (await call(tenantApi.GET("/v1/market/prices"))).items,
  });
}

export function useNodeNames(): (id: string) => string {
  const nodes = useQuery({
    queryKey: ["supplied-nodes"],
    queryFn: () =>
      everyPage((query) => call(tenantApi.GET("/v1/supplied-nodes", { params: { query } }))),
    staleTime: 30_000,
  });
  return (id) => nodes.data?.find((node) => node.id === id)?.name ?? id;
}
