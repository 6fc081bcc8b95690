// Managed Kubernetes clusters.
import { Ship } from "lucide-react";
import { call, isOperatorConsole, sharedApi, type Tenant } from "../api/clients";
import { TwoLines } from "../display/DataTable";
import { actionsColumn, OWNED_REFRESH_MS, type OwnedTableProps } from "../display/owned";
import { PagedTable } from "../display/PagedTable";
import { TextLink } from "../display/TextLink";
import { When } from "../display/When";
import { useOwnerColumn } from "../members/owners";
import { StateAndFailure } from "../storage/StateAndFailure";

export type Cluster = Tenant<"Cluster">;

export function describeWorkers({ workers }: Cluster): string {
  return `${workers.filter(({ state }) => state === "ready").length} of ${workers.length} ready`;
}

export function ClusterTable({ org, actions }: OwnedTableProps<Cluster>) {
  return (
    <PagedTable<Cluster>
      label="Clusters"
      queryKey={["clusters", org]}
      load={(page) => call(sharedApi.GET("/v1/clusters", { params: { query: { ...page, org } } }))}
      refreshMs={OWNED_REFRESH_MS}
      rowKey={({ id }) => id}
      empty={{ icon: Ship, title: "No clusters" }}
      columns={[
        {
          header: "Cluster",
          cell: ({ id, name, version }) => (
            <TwoLines under={`Kubernetes ${version}`}>
              {isOperatorConsole ? name : <TextLink href={`/clusters/${id}`}>{name}</TextLink>}
            </TwoLines>
          ),
        },
        useOwnerColumn(),
        {
          header: "State",
          cell: ({ state, failure }) => <StateAndFailure {...{ state, failure }} />,
        },
        { header: "Workers", cell: describeWorkers },
        {
          header: "Last backup",
          cell: ({ backups: [last] }) => (last ? <When time={last.created_at} /> : "None yet"),
        },
        actionsColumn(actions),
      ]}
    />
  );
}
