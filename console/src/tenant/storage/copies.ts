// Snapshots and backups, kept up to date while one is being made or removed.
import { useQuery } from "@tanstack/react-query";
import { call, everyPage, tenantApi } from "../../api/clients";
import type { Copy } from "../../storage/volume";

export const CHANGING_MS = 1000;
export const SETTLED_MS = 10_000;

export function useCopies(filter: { volume: string } | { kind: Copy["kind"] }) {
  return useQuery({
    queryKey: ["copies", filter],
    queryFn: () =>
      everyPage((page) =>
        call(
          tenantApi.GET("/v1/copies", {
            params: { query: { ...page, ...filter, newest_first: true } },
          }),
        ),
      ),
    refetchInterval: ({ state: { data } }) =>
      data?.some(({ state }) => state === "pending" || state === "deleting")
        ? CHANGING_MS
        : SETTLED_MS,
  });
}
