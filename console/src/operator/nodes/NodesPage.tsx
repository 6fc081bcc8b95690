// The list of nodes.
import { Group } from "@mantine/core";
import { SearchX, Server } from "lucide-react";
import { call, operatorApi, type Operator } from "../../api/clients";
import { Simulated, StateBadge } from "../../display/badges";
import { TwoLines, type Column } from "../../display/DataTable";
import { PagedTable } from "../../display/PagedTable";
import { Panel } from "../../display/Panel";
import { When } from "../../display/When";
import { plural } from "../../format/quantity";
import { SearchFilter, useFilters } from "../../forms/filters";
import { Page } from "../../shell/Page";
import { NodeLink } from "../links";
import { LIVE_MS } from "../queries";
import { AddNode } from "./AddNode";
import { NodeBadge } from "./NodeBadge";

const COLUMNS: Column<Operator<"Node">>[] = [
  {
    header: "Node",
    cell: (node) => (
      <TwoLines under={node.ssh_address}>
        <NodeLink id={node.id} name={node.name} />
      </TwoLines>
    ),
  },
  {
    header: "Status",
    cell: (node) => (
      <Group gap={6}>
        <NodeBadge node={node} />
        {node.unknown_workloads.length > 0 && (
          <StateBadge
            state="unknown"
            color="yellow"
            label={plural(node.unknown_workloads.length, "unknown workload")}
          />
        )}
      </Group>
    ),
  },
  {
    header: "GPUs",
    cell: ({ gpus, host }) => (
      <Group gap={6}>
        {gpus[0] ? `${gpus.length} × ${gpus[0].facts.model}` : "None"}
        {host.simulated && <Simulated />}
      </Group>
    ),
  },
  {
    header: "Free",
    kind: "number",
    cell: ({ gpus }) => `${gpus.filter((gpu) => gpu.state === "free").length} of ${gpus.length}`,
  },
  { header: "Region", cell: (node) => node.region },
  { header: "Driver", cell: (node) => node.host.driver_version || "Unknown" },
  { header: "Last report", cell: (node) => <When time={node.last_seen_at} /> },
];

export default function NodesPage() {
  const [{ search }, setFilters] = useFilters({ search: "" });
  return (
    <Page
      title="Nodes"
      description="The GPU hosts that have joined this cloud."
      actions={<AddNode />}
    >
      <Panel
        flush
        filters={
          <SearchFilter
            label="Search nodes"
            placeholder="Name or id"
            value={search}
            onChange={(search) => setFilters({ search })}
          />
        }
      >
        <PagedTable
          label="Nodes"
          queryKey={["nodes", search]}
          load={(page) =>
            call(
              operatorApi.GET("/operator/v1/nodes", {
                params: { query: { ...page, search: search || undefined } },
              }),
            )
          }
          refreshMs={LIVE_MS}
          columns={COLUMNS}
          rowKey={(node) => node.id}
          empty={
            search
              ? { icon: SearchX, title: "No nodes match" }
              : {
                  icon: Server,
                  title: "No nodes yet",
                  text: "A GPU host joins with one command. Choose Add node to get it.",
                }
          }
        />
      </Panel>
    </Page>
  );
}
