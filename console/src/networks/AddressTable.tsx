// Public addresses, and the leases that they lead to.
import { Globe } from "lucide-react";
import { call, sharedApi, type Tenant } from "../api/clients";
import { Mono } from "../display/Copy";
import { NameLink } from "../display/NameLink";
import { actionsColumn, OWNED_REFRESH_MS, type OwnedTableProps } from "../display/owned";
import { PagedTable } from "../display/PagedTable";
import { When } from "../display/When";
import { useOwnerColumn } from "../members/owners";

export type Address = Tenant<"PublicAddress">;

export function AddressTable({ org, actions }: OwnedTableProps<Address>) {
  return (
    <PagedTable<Address>
      label="Public addresses"
      queryKey={["addresses", org]}
      load={(page) => call(sharedApi.GET("/v1/addresses", { params: { query: { ...page, org } } }))}
      refreshMs={OWNED_REFRESH_MS}
      rowKey={({ id }) => id}
      empty={{ icon: Globe, title: "No public addresses" }}
      columns={[
        { header: "Address", cell: ({ address }) => <Mono>{address}</Mono> },
        useOwnerColumn(),
        { header: "Kind", cell: ({ floating }) => (floating ? "Floating" : "Goes with its lease") },
        {
          header: "Leads to",
          cell: ({ lease }) => (lease ? <NameLink list="leases" id={lease} /> : "Nothing"),
        },
        { header: "Region", cell: ({ region }) => region },
        { header: "Taken", cell: ({ created_at }) => <When time={created_at} /> },
        actionsColumn(actions),
      ]}
    />
  );
}
