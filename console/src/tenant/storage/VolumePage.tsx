// One volume: what it is, who has it, and its snapshots and backups.
import { Alert } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { CircleAlert, Info } from "lucide-react";
import { useParams } from "wouter";
import { call, tenantApi } from "../../api/clients";
import { sentence } from "../../api/problem";
import { usePriceOf } from "../../billing/services";
import { StateBadge } from "../../display/badges";
import { Mono } from "../../display/Copy";
import { Columns, Facts, Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { formatBytes } from "../../format/quantity";
import { formatTime } from "../../format/time";
import { useProjects } from "../../members/projects";
import { Page } from "../../shell/Page";
import { STORAGE_CLASSES } from "../../storage/classes";
import { describeSize, isChanging, isPastUse, type Volume } from "../../storage/volume";
import { VolumeUsers } from "../../storage/VolumeUsers";
import { WipeReceipt } from "../../storage/WipeReceipt";
import { BackupPanel } from "./BackupPanel";
import { CHANGING_MS, SETTLED_MS } from "./copies";
import { CopiesPanel } from "./CopiesPanel";
import { VolumeActions } from "./VolumeActions";

const NOTES: Partial<Record<Volume["state"], string>> = {
  unplaced:
    "It is on no node, and free, until the first lease that has it starts. Snapshots and backups can be made from then on.",
  moving: "It is on its way to the node of the lease that asked for it.",
  wiped: "It has been deleted. Any backups of it are kept until you delete them.",
  lost: "Its node has gone, and its files with it. If it has a backup, make a new volume from that.",
};

function Details({ volume }: { volume: Volume }) {
  const { service } = STORAGE_CLASSES[volume.class];
  const priceOf = usePriceOf();
  const live = !isPastUse(volume);
  return (
    <Panel title="Details">
      <Facts
        facts={{
          Size: describeSize(volume),
          Used: volume.used_bytes !== null && formatBytes(volume.used_bytes),
          "Size limit":
            volume.state === "ready" &&
            !volume.size_is_enforced &&
            "Not enforced by this file server",
          Price: live && service && priceOf(service),
          Leases: live && <VolumeUsers volume={volume} />,
          Project: useProjects().nameOf(volume.project),
          Region: volume.region,
          Created: formatTime(volume.created_at),
          Id: <Mono>{volume.id}</Mono>,
        }}
      />
    </Panel>
  );
}

export default function VolumePage() {
  const { id } = useParams<{ id: string }>();
  const query = useQuery({
    queryKey: ["volume", id],
    queryFn: () => call(tenantApi.GET("/v1/volumes/{id}", { params: { path: { id } } })),
    refetchInterval: ({ state: { data } }) => (data && isChanging(data) ? CHANGING_MS : SETTLED_MS),
  });
  const known = query.data;
  return (
    <Page
      title={known?.name ?? "Volume"}
      back={{ href: "/storage", label: "Storage" }}
      badges={
        known && (
          <span role="status" aria-label="State" style={{ display: "flex" }}>
            <StateBadge state={known.state} />
          </span>
        )
      }
      description={known && STORAGE_CLASSES[known.class].name}
      actions={known && <VolumeActions volume={known} />}
    >
      <Loaded query={query} rows={6}>
        {(volume) => (
          <>
            {volume.failure && (
              <Alert
                color={volume.state === "ready" ? "yellow" : "red"}
                icon={<CircleAlert size={18} />}
              >
                {sentence(volume.failure)}
              </Alert>
            )}
            {NOTES[volume.state] && (
              <Alert color="gray" role="note" icon={<Info size={18} />}>
                {NOTES[volume.state]}
              </Alert>
            )}
            <Columns
              aside={
                <>
                  <Details volume={volume} />
                  <BackupPanel volume={volume} />
                </>
              }
            >
              {isPastUse(volume) && (
                <WipeReceipt subject={volume.id} underWay={volume.state === "wiping"} />
              )}
              <CopiesPanel volume={volume} />
            </Columns>
          </>
        )}
      </Loaded>
    </Page>
  );
}
