// The organisation's projects. Staff have none.
import { useQuery } from "@tanstack/react-query";
import { call, everyPage, isOperatorConsole, tenantApi } from "../api/clients";

export function useProjects() {
  const query = useQuery({
    queryKey: ["projects"],
    queryFn: () => everyPage((query) => call(tenantApi.GET("/v1/projects", { params: { query } }))),
    enabled: !isOperatorConsole,
    staleTime: 30_000,
  });
  const projects = query.data ?? [];
  return {
    query,
    projects,
    options: projects.map(({ id, name }) => ({ value: id, label: name })),
    nameOf: (id: string) => projects.find((project) => project.id === id)?.name ?? id,
  };
}
