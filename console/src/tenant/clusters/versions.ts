// The versions of Kubernetes that are offered, oldest first.
import { useQuery } from "@tanstack/react-query";
import { call, tenantApi } from "../../api/clients";

export function useClusterVersions() {
  return useQuery({
    queryKey: ["cluster-versions"],
    queryFn: () => call(tenantApi.GET("/v1/cluster-versions")),
    select: ({ items }) => items.map(({ version }) => version),
  });
}

export function minorAfter(version: string): string {
  return version.replace(/\d+$/, (minor) => String(Number(minor) + 1));
}
