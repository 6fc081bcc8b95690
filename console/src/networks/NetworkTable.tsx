// Private networks.
import { Network } from "lucide-react";
import { call, sharedApi, type Tenant } from "../api/clients";
import { Mono } from "../display/Copy";
import { TwoLines } from "../display/DataTable";
import { actionsColumn, type OwnedTableProps } from "../display/owned";
import { PagedTable } from "../display/PagedTable";
import { When } from "../display/When";
import { useOwnerColumn } from "../members/owners";

export function NetworkTable({ org, actions }: OwnedTableProps<Tenant<"Network">>) {
  return (
    <PagedTable<Tenant<"Network">>
      label="Private networks"
      queryKey={["networks", org]}
      load={(page) => call(sharedApi.GET("/v1/networks", { params: { query: { ...page, org } } }))}
      rowKey={({ id }) => id}
      empty={{ icon: Network, title: "No private networks" }}
      columns={[
        { header: "Network", cell: ({ name }) => <TwoLines>{name}</TwoLines> },
        useOwnerColumn(),
        { header: "Range", cell: ({ range }) => <Mono>{range}</Mono> },
        { header: "Region", cell: ({ region }) => region },
        { header: "Created", cell: ({ created_at }) => <When time={created_at} /> },
        actionsColumn(actions),
      ]}
    />
  );
}
