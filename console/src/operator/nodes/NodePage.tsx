// One node.
import { Alert, List, SimpleGrid, Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Box, TriangleAlert, Wrench } from "lucide-react";
import { useParams } from "wouter";
import type { Operator } from "../../api/clients";
import { sentence } from "../../api/problem";
import { Simulated } from "../../display/badges";
import { Mono } from "../../display/Copy";
import { Facts, Panel } from "../../display/Panel";
import { When } from "../../display/When";
import { formatBytes } from "../../format/quantity";
import { LeaseTable } from "../../leases/LeaseTable";
import { Attribution } from "../attribution/Attribution";
import { LoadedPage } from "../controls/LoadedPage";
import { formatShare } from "../figures";
import { MetalLink } from "../links";
import { LIVE_MS, nodeQuery } from "../queries";
import { RepairTable } from "../repairs/RepairTable";
import { Maintenance } from "../schedule/Maintenance";
import { OwnerLink } from "../suppliers/OwnerLink";
import { isMetal } from "./node";
import { NodeActions } from "./NodeActions";
import { NodeBadge } from "./NodeBadge";
import { NodeClasses } from "./NodeClasses";
import { NodeGpus } from "./NodeGpus";
import { NodeImages } from "./NodeImages";
import { NodeLocation } from "./NodeLocation";
import { UnknownWorkloads } from "./UnknownWorkloads";

const FEATURE_NAMES: Record<Operator<"HostFacts">["features"][number], string> = {
  networks: "Private networks",
  public_addresses: "Public addresses",
  volumes: "Block volumes",
  shared_files: "Shared files",
  vms: "VMs",
  split_vms: "VMs with some of its GPUs",
  metal: "Sold as a whole server",
};

function Host({ node, node: { host } }: { node: Operator<"Node"> }) {
  const firmware = new Set(node.gpus.flatMap(({ facts }) => facts.firmware ?? []));
  const toolkit = host.rocm_version ? `ROCm ${host.rocm_version}` : `CUDA ${host.cuda_version}`;
  return (
    <Panel title="Host">
      <Facts
        facts={{
          Id: <Mono>{node.id}</Mono>,
          Metal: isMetal(node) && <MetalLink id={node.id} name="Its BMC, stage and log" />,
          Supplier: node.supplier && <OwnerLink org={node.supplier} />,
          Reliability: formatShare(node.reliability),
          "Host name": host.hostname,
          "SSH address": node.ssh_address,
          "Peer address": host.peer_address,
          Ports: !isMetal(node) && node.ports,
          "Behind NAT":
            !isMetal(node) &&
            (host.behind_nat ? "Yes: the server relays its pods’ SSH and ports" : "No"),
          Features: host.features.map((feature) => FEATURE_NAMES[feature]).join(", ") || "None",
          VMs: host.vms && sentence(host.vms),
          "Public addresses": host.public_addresses.join(", "),
          Driver: host.driver_version && `${host.driver_version}, ${toolkit}`,
          "GPU firmware": [...firmware].join(", "),
          OS: host.os,
          Kernel: host.kernel,
          CPUs: host.cpus,
          Memory: formatBytes(host.memory_bytes),
          "Disk for sale": formatBytes(host.disk_bytes),
          Agent: !isMetal(node) && host.agent_version,
          "Last report": <When time={node.last_seen_at} />,
        }}
      />
    </Panel>
  );
}

export default function NodePage() {
  const { id } = useParams<{ id: string }>();
  const query = useQuery({ ...nodeQuery(id), refetchInterval: LIVE_MS });
  return (
    <LoadedPage
      query={query}
      title="Node"
      back={{ href: "/nodes", label: "Nodes" }}
      heading={(node) => ({
        title: node.name,
        badges: (
          <>
            <NodeBadge node={node} />
            {node.host.simulated && <Simulated />}
          </>
        ),
        actions: <NodeActions node={node} />,
      })}
    >
      {(node) => (
        <>
          {!node.on_sale && (
            <Alert
              role="status"
              color={node.online ? "yellow" : "red"}
              icon={<TriangleAlert size={18} />}
              title="This node is off sale"
            >
              <List size="sm">
                {node.off_sale_reasons.map((reason) => (
                  <List.Item key={reason}>{sentence(reason)}</List.Item>
                ))}
              </List>
            </Alert>
          )}
          {node.on_sale && node.not_sold_whole && (
            <Alert
              role="status"
              color="yellow"
              icon={<TriangleAlert size={18} />}
              title="This node is not sold whole"
            >
              {sentence(node.not_sold_whole)} Its GPUs are still sold singly, but not to a lease of
              several nodes.
            </Alert>
          )}
          <UnknownWorkloads node={node} />
          <NodeGpus node={node} />
          {!isMetal(node) && <Attribution node={node} />}
          {!isMetal(node) && <NodeClasses node={node} />}
          <SimpleGrid cols={{ base: 1, md: 2 }} spacing="lg">
            <Host node={node} />
            <Stack gap="lg">
              <NodeLocation node={node} />
              {!isMetal(node) && <NodeImages node={node} />}
            </Stack>
          </SimpleGrid>
          <Panel title="Repairs" flush>
            <RepairTable
              filter={{ node: node.id }}
              pageSize={5}
              empty={{ icon: Wrench, title: "This node has had no repairs" }}
            />
          </Panel>
          <Maintenance node={node} />
          <Panel title="Live leases" flush>
            <LeaseTable
              filter={{ node: node.id, live: true }}
              empty={{ icon: Box, title: "No live leases on this node" }}
            />
          </Panel>
        </>
      )}
    </LoadedPage>
  );
}
