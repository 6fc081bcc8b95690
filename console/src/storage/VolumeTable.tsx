// Block and shared volumes.
import { HardDrive } from "lucide-react";
import { call, isOperatorConsole, sharedApi } from "../api/clients";
import { TwoLines } from "../display/DataTable";
import { NameLink } from "../display/NameLink";
import { OWNED_REFRESH_MS } from "../display/owned";
import { PagedTable } from "../display/PagedTable";
import { TextLink } from "../display/TextLink";
import { formatBytes } from "../format/quantity";
import { useOwnerColumn } from "../members/owners";
import { STORAGE_CLASSES } from "./classes";
import { StateAndFailure } from "./StateAndFailure";
import { describeSize, type Volume } from "./volume";
import { VolumeUsers } from "./VolumeUsers";

export function VolumeTable({ org }: { org?: string }) {
  return (
    <PagedTable<Volume>
      label="Volumes"
      queryKey={["volumes", org]}
      load={(page) =>
        call(
          sharedApi.GET("/v1/volumes", { params: { query: { ...page, org, newest_first: true } } }),
        )
      }
      refreshMs={OWNED_REFRESH_MS}
      rowKey={({ id }) => id}
      empty={{ icon: HardDrive, title: "No volumes" }}
      columns={[
        {
          header: "Volume",
          cell: ({ id, name, class: kind }) => (
            <TwoLines under={STORAGE_CLASSES[kind].name}>
              {isOperatorConsole ? name : <TextLink href={`/volumes/${id}`}>{name}</TextLink>}
            </TwoLines>
          ),
        },
        { header: "State", cell: (volume) => <StateAndFailure {...volume} /> },
        useOwnerColumn(),
        { header: "Region", cell: ({ region }) => region },
        isOperatorConsole && {
          header: "Node",
          cell: ({ node }) => node && <NameLink list="nodes" id={node} />,
        },
        { header: "Leases", cell: (volume) => <VolumeUsers volume={volume} /> },
        {
          header: "Used",
          kind: "number",
          cell: ({ used_bytes }) => used_bytes !== null && formatBytes(used_bytes),
        },
        { header: "Size", kind: "number", cell: describeSize },
      ]}
    />
  );
}
