// The operator's brand and public settings, which are loaded before any screen is shown.
import { queryOptions, useSuspenseQuery } from "@tanstack/react-query";
import { call, sharedApi, type Tenant } from "../api/clients";

export const storefrontQuery = queryOptions({
  queryKey: ["storefront"],
  queryFn: () => call(sharedApi.GET("/v1/storefront")),
  staleTime: 60_000,
});

export function useStorefront(): Tenant<"Storefront"> {
  return useSuspenseQuery(storefrontQuery).data;
}
