// The leases that have yet to start.
import { useQuery } from "@tanstack/react-query";
import { call, everyPage, operatorApi } from "../../api/clients";

/** Each read by staff is an entry in the audit log, so they are read again only when `count` moves. */
export function useLeasesIn(state: "queued" | "reserved", count: number | undefined) {
  return useQuery({
    queryKey: ["leases", state, count],
    queryFn: () =>
      everyPage((page) =>
        call(operatorApi.GET("/operator/v1/leases", { params: { query: { ...page, state } } })),
      ),
    placeholderData: (previous) => previous,
  });
}
