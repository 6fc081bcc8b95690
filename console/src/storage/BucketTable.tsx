// Buckets of objects.
import { Archive } from "lucide-react";
import { call, sharedApi, type Tenant } from "../api/clients";
import { Mono } from "../display/Copy";
import { TwoLines } from "../display/DataTable";
import { actionsColumn, OWNED_REFRESH_MS, type OwnedTableProps } from "../display/owned";
import { PagedTable } from "../display/PagedTable";
import { formatBytes } from "../format/quantity";
import { useOwnerColumn } from "../members/owners";
import { StateAndFailure } from "./StateAndFailure";

export type Bucket = Tenant<"Bucket">;

export function BucketTable({ org, actions }: OwnedTableProps<Bucket>) {
  return (
    <PagedTable<Bucket>
      label="Buckets"
      queryKey={["buckets", org]}
      load={(page) =>
        call(
          sharedApi.GET("/v1/buckets", { params: { query: { ...page, org, newest_first: true } } }),
        )
      }
      refreshMs={OWNED_REFRESH_MS}
      rowKey={({ id }) => id}
      empty={{ icon: Archive, title: "No buckets" }}
      columns={[
        { header: "Bucket", cell: ({ name }) => <TwoLines>{name}</TwoLines> },
        { header: "State", cell: (bucket) => <StateAndFailure {...bucket} /> },
        useOwnerColumn(),
        { header: "S3 name", cell: ({ s3_name }) => <Mono>{s3_name}</Mono> },
        { header: "Versioning", cell: ({ versioning }) => (versioning ? "On" : "Off") },
        { header: "Used", kind: "number", cell: ({ used_bytes }) => formatBytes(used_bytes) },
        { header: "Quota", kind: "number", cell: ({ quota_bytes }) => formatBytes(quota_bytes) },
        actionsColumn(actions),
      ]}
    />
  );
}
