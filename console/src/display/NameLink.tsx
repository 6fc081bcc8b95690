// A link to something whose id alone is in hand. Its name is looked up once.
import { useQuery } from "@tanstack/react-query";
import { call, operatorApi, sharedApi } from "../api/clients";
import { TextLink } from "./TextLink";

const READS = {
  customers: (org: string) =>
    call(operatorApi.GET("/operator/v1/organisations/{org}", { params: { path: { org } } })),
  leases: (id: string) => call(sharedApi.GET("/v1/leases/{id}", { params: { path: { id } } })),
  nodes: (id: string) =>
    call(operatorApi.GET("/operator/v1/nodes/{id}", { params: { path: { id } } })),
  suppliers: (org: string) =>
    call(operatorApi.GET("/operator/v1/suppliers/{org}", { params: { path: { org } } })),
};

export function NameLink({ list, id }: { list: keyof typeof READS; id: string }) {
  const name = useQuery({
    queryKey: ["name", list, id],
    queryFn: async () => (await READS[list](id)).name,
    staleTime: Infinity,
  });
  return <TextLink href={`/${list}/${id}`}>{name.data ?? id}</TextLink>;
}
