// The disk images that VMs and servers boot, on both consoles.
import { Text } from "@mantine/core";
import { Disc3 } from "lucide-react";
import { useCan } from "../accounts/session";
import { isOperatorConsole } from "../api/clients";
import { Mono } from "../display/Copy";
import { DataTable, TwoLines, type Column } from "../display/DataTable";
import { NameLink } from "../display/NameLink";
import { Panel } from "../display/Panel";
import { Loaded } from "../display/states";
import { useNow } from "../display/When";
import { formatBytes } from "../format/quantity";
import { formatDate } from "../format/time";
import { Page } from "../shell/Page";
import { StateAndFailure } from "../storage/StateAndFailure";
import { AddImage } from "./AddImage";
import { isDeprecated, useImages, type DiskImage } from "./image";
import { ImageActions } from "./ImageActions";
import { Provenance } from "./Provenance";

function State({ image, image: { state, failure, deprecated_at } }: { image: DiskImage }) {
  // The clock is read seldom, and one that has just been deprecated must not look as if it waits.
  const deprecated = isDeprecated(image, useNow() + 60_000);
  return (
    <div style={{ maxWidth: "20rem", overflowWrap: "anywhere" }}>
      <StateAndFailure state={deprecated ? "deprecated" : state} failure={failure} />
      {deprecated_at && !deprecated && (
        <Text size="xs" c="dimmed" mt={2}>
          No orders from {formatDate(deprecated_at)}
        </Text>
      )}
    </div>
  );
}

function ownerOf({ org }: DiskImage) {
  if (!org) return "The operator";
  return isOperatorConsole ? <NameLink list="customers" id={org} /> : "You";
}

const COLUMNS: Column<DiskImage>[] = [
  {
    header: "Image",
    cell: ({ name, description }) => <TwoLines under={description}>{name}</TwoLines>,
  },
  { header: "State", cell: (image) => <State image={image} /> },
  { header: "Owner", cell: ownerOf },
  { header: "User", cell: ({ user }) => <Mono>{user}</Mono> },
  {
    header: "Least disk",
    kind: "number",
    cell: ({ disk_bytes }) => disk_bytes > 0 && formatBytes(disk_bytes),
  },
];

export default function ImagesPage() {
  const images = useImages();
  const mayChange = useCan()(isOperatorConsole ? "administer_cloud" : "administer");
  const actions = (image: DiskImage) => (
    <>
      <Provenance image={image} />
      {mayChange && (isOperatorConsole || image.org) && <ImageActions image={image} />}
    </>
  );
  return (
    <Page
      title="Images"
      description={`The disk images that VMs and servers boot. ${isOperatorConsole ? "Every customer may use yours." : "Only your organisation may use those that it adds."}`}
      actions={mayChange && <AddImage />}
    >
      <Panel flush>
        <Loaded query={images}>
          {(rows) => (
            <DataTable
              label="Images"
              rows={rows.toSorted((a, b) => Number(Boolean(a.org)) - Number(Boolean(b.org)))}
              rowsAtATime={50}
              rowKey={({ id }) => id}
              columns={[...COLUMNS, { header: "Actions", kind: "actions", cell: actions }]}
              empty={{
                icon: Disc3,
                title: "No images",
                text: "A VM or a server needs one. Pods take theirs from a registry.",
              }}
            />
          )}
        </Loaded>
      </Panel>
    </Page>
  );
}
