// What more than one of the operator's screens reads.
import { useQuery } from "@tanstack/react-query";
import { call, everyPage, operatorApi, type Operator } from "../api/clients";

export const LIVE_MS = 5000;

export function useOverview(refreshMs = LIVE_MS) {
  return useQuery({
    queryKey: ["overview"],
    queryFn: () => call(operatorApi.GET("/operator/v1/overview")),
    refetchInterval: refreshMs,
  });
}

export function useOffers() {
  return useQuery({
    queryKey: ["offers"],
    queryFn: () =>
      everyPage((query) => call(operatorApi.GET("/operator/v1/offers", { params: { query } }))),
    refetchInterval: 3 * LIVE_MS,
  });
}

export function useTemplates() {
  return useQuery({
    queryKey: ["templates"],
    queryFn: () =>
      everyPage((query) => call(operatorApi.GET("/operator/v1/templates", { params: { query } }))),
  });
}

export function useTiers() {
  return useQuery({
    queryKey: ["support-tiers"],
    queryFn: () =>
      everyPage((query) =>
        call(operatorApi.GET("/operator/v1/support-tiers", { params: { query } })),
      ),
  });
}

export function useTierName(): (id: string) => string {
  const tiers = useTiers().data;
  return (id) => tiers?.find((tier) => tier.id === id)?.name ?? id;
}

export function nodeQuery(id: string) {
  return {
    queryKey: ["node", id],
    queryFn: () => call(operatorApi.GET("/operator/v1/nodes/{id}", { params: { path: { id } } })),
  };
}

export function leaseQuery(id: string) {
  return {
    queryKey: ["lease", id],
    queryFn: () => call(operatorApi.GET("/operator/v1/leases/{id}", { params: { path: { id } } })),
  };
}

export function newestNodesQuery(limit: number) {
  const query = { limit, newest_first: true };
  return {
    queryKey: ["nodes", "newest", limit],
    queryFn: async () =>
      (await call(operatorApi.GET("/operator/v1/nodes", { params: { query } }))).items,
  };
}

export function customersQuery(query: { limit: number; search?: string; standing?: "pending" }) {
  return {
    queryKey: ["customers", "newest", query],
    queryFn: () =>
      call(
        operatorApi.GET("/operator/v1/organisations", {
          params: { query: { ...query, newest_first: true } },
        }),
      ),
  };
}

export function useSuppliers(state?: Operator<"Supplier">["state"]) {
  return useQuery({
    queryKey: ["suppliers", state],
    queryFn: () =>
      everyPage((page) =>
        call(
          operatorApi.GET("/operator/v1/suppliers", {
            params: { query: { ...page, state, newest_first: true } },
          }),
        ),
      ),
  });
}

export function useSources(refreshMs?: number) {
  return useQuery({
    queryKey: ["sources"],
    queryFn: () =>
      everyPage((query) => call(operatorApi.GET("/operator/v1/sources", { params: { query } }))),
    refetchInterval: refreshMs,
  });
}

/** Every invoice that has an amount due or an open dispute. */
export function useOpenInvoices() {
  return useQuery({
    queryKey: ["receivables"],
    queryFn: () =>
      everyPage((query) =>
        call(operatorApi.GET("/operator/v1/open-invoices", { params: { query } })),
      ),
  });
}

/** Of the last seven days that were reconciled, those with findings. */
export function useFlaggedDays(): string[] {
  const query = { limit: 7, newest_first: true };
  const latest = useQuery({
    queryKey: ["reconciliations", "latest"],
    queryFn: () => call(operatorApi.GET("/operator/v1/reconciliations", { params: { query } })),
  });
  return latest.data?.items.filter(({ flagged }) => flagged > 0).map(({ day }) => day) ?? [];
}
