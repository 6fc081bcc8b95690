// A lease that follows the server's copy as it changes.
import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { cache, refresh } from "../../api/cache";
import { call, tenantApi } from "../../api/clients";
import { useLongPoll, type Poll } from "../../api/polling";
import { isFinal, type Lease } from "../../leases/lease";

function read(id: string, signal: AbortSignal, after_revision?: number) {
  const params = { path: { id }, query: { after_revision } };
  return call(tenantApi.GET("/v1/leases/{id}", { params, signal }));
}

function changesOf(id: string): Poll {
  const queryKey = ["lease", id];
  return {
    async ask(signal) {
      const known = cache.getQueryData<Lease>(queryKey);
      const lease = await read(id, signal, known?.revision);
      cache.setQueryData(queryKey, lease);
      // Credit and quotas move with the state.
      if (lease.state !== known?.state) void refresh();
      return !isFinal(lease);
    },
    onError: () => void cache.invalidateQueries({ queryKey }),
  };
}

export function useLiveLease(id: string) {
  const query = useQuery({
    queryKey: ["lease", id],
    async queryFn({ queryKey, signal }) {
      const lease = await read(id, signal);
      // The long poll may have brought a later one meanwhile.
      const known = cache.getQueryData<Lease>(queryKey);
      return known && known.revision > lease.revision ? known : lease;
    },
  });
  const mayChange = query.data && !isFinal(query.data);
  useLongPoll(useMemo(() => (mayChange ? changesOf(id) : null), [id, mayChange]));
  return query;
}
