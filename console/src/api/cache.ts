// The cache of replies.
import { QueryCache, QueryClient } from "@tanstack/react-query";
import { hasStatus, isPassing } from "./problem";

export const SESSION_KEY = ["session"];

export const cache: QueryClient = new QueryClient({
  queryCache: new QueryCache({
    onError(error) {
      if (hasStatus(error, 401)) void cache.invalidateQueries({ queryKey: SESSION_KEY });
    },
  }),
  defaultOptions: {
    queries: {
      staleTime: 2000,
      refetchOnReconnect: "always",
      retry: (failures, error) => isPassing(error) && failures < 4,
    },
    mutations: { networkMode: "always" },
  },
});

/** Reads that fail tend to fail together, so one press asks again for all that are on screen. */
export function retryFailed(): Promise<void> {
  return cache.refetchQueries({ type: "active", predicate: ({ state }) => state.error !== null });
}

/** After a change, reads again all that is on screen, so that no screen must list what it affects. */
export function refresh(): Promise<void> {
  return cache.invalidateQueries();
}
