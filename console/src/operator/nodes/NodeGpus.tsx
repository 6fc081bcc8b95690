// A node's GPUs, with their holders.
import { Box, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Cpu } from "lucide-react";
import { call, operatorApi, type Operator } from "../../api/clients";
import { StateBadge } from "../../display/badges";
import { Mono } from "../../display/Copy";
import { DataTable, TwoLines } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { formatBytes, formatGpus, plural } from "../../format/quantity";
import { CLASS_NAMES, isShare } from "../../leases/isolation";
import { CustomerLink, LeaseLink } from "../links";
import { conditionOf, CONDITIONS } from "../map/conditions";
import { Eighths } from "../map/Eighths";
import { LIVE_MS } from "../queries";
import { SendForRepair } from "../repairs/SendForRepair";

type Gpu = Operator<"Gpu">;

export function NodeGpus({ node }: { node: Operator<"Node"> }) {
  // A node gives only its leases' ids. Its row of the map has the names.
  const mapped = useQuery({
    queryKey: ["fleet-map", node.id],
    queryFn: () =>
      call(operatorApi.GET("/operator/v1/fleet-map", { params: { query: { search: node.id } } })),
    refetchInterval: LIVE_MS,
  });

  const namedOn = ({ facts }: Gpu) =>
    mapped.data?.items[0]?.gpus.find((gpu) => gpu.uuid === facts.uuid)?.holders ?? [];

  function state(gpu: Gpu) {
    const condition = conditionOf(node, gpu);
    const named = namedOn(gpu).map(({ eighths }) => eighths);
    return (
      <>
        <StateBadge state={condition} color={CONDITIONS[condition].colour} />
        {isShare(gpu.isolation) && (
          <Box mt={6} w={104} ml={{ base: "auto", sm: 0 }}>
            <Eighths condition={condition} shares={named.length ? named : [gpu.claimed_eighths]} />
            <Text size="xs" c="dimmed" mt={2}>
              {gpu.claimed_eighths} of 8 eighths, {CLASS_NAMES[gpu.isolation]}
            </Text>
          </Box>
        )}
      </>
    );
  }

  function holders(gpu: Gpu) {
    if (gpu.leases.length === 0) return "–";
    return gpu.leases.map((lease) => {
      const holder = namedOn(gpu).find((named) => named.lease === lease);
      if (!holder) {
        return (
          <TwoLines key={lease}>
            <LeaseLink id={lease} name={lease} />
          </TwoLines>
        );
      }
      const size = isShare(gpu.isolation) && `${formatGpus(holder.eighths / 8)} · `;
      return (
        <TwoLines
          key={lease}
          under={
            <>
              {size}
              <LeaseLink id={lease} name={holder.lease_name} inline={Boolean(size)} />
            </>
          }
        >
          <CustomerLink id={holder.org} name={holder.organisation} />
        </TwoLines>
      );
    });
  }

  return (
    <Panel title="GPUs" flush actions={<SendForRepair node={node} />}>
      <DataTable
        label="GPUs"
        rows={node.gpus}
        rowKey={(gpu) => gpu.facts.uuid}
        empty={{
          icon: Cpu,
          title: "No GPUs reported",
          text: "They appear once the node’s agent is running.",
        }}
        columns={[
          {
            header: "GPU",
            cell: ({ facts }) => (
              <TwoLines under={<Mono>{facts.uuid}</Mono>}>
                {facts.index} · {facts.model}
              </TwoLines>
            ),
          },
          { header: "State", cell: state },
          { header: "Holders", cell: holders },
          {
            header: "Memory",
            kind: "number",
            cell: ({ facts }) => formatBytes(facts.memory_bytes),
          },
          {
            header: "Sold with",
            cell: ({ facts }) => (
              <TwoLines under={`${formatBytes(facts.host_memory_bytes)} RAM`}>
                {plural(facts.cpu_millis / 1000, "CPU")}
              </TwoLines>
            ),
          },
          {
            header: "Slot",
            cell: ({ facts }) => (
              <TwoLines under={facts.serial && `Serial ${facts.serial}`}>
                <Mono>{facts.pci}</Mono>
              </TwoLines>
            ),
          },
        ]}
      />
    </Panel>
  );
}
