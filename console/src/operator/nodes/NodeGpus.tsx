// A node's GPUs, with their holders.
import { useQuery } from "@tanstack/react-query";
import { Cpu } from "lucide-react";
import { call, operatorApi, type Operator } from "../../api/clients";
import { StateBadge } from "../../display/badges";
import { Mono } from "../../display/Copy";
import { DataTable, TwoLines } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { formatBytes, plural } from "../../format/quantity";
import { CustomerLink, LeaseLink } from "../links";
import { conditionOf, CONDITIONS } from "../map/conditions";
import { LIVE_MS } from "../queries";

export function NodeGpus({ node }: { node: Operator<"Node"> }) {
  // A node gives only a lease's id. Its row of the map has the names.
  const mapped = useQuery({
    queryKey: ["fleet-map", node.id],
    queryFn: () =>
      call(operatorApi.GET("/operator/v1/fleet-map", { params: { query: { search: node.id } } })),
    refetchInterval: LIVE_MS,
  });

  function holders({ facts, lease }: Operator<"Gpu">) {
    const named = mapped.data?.items[0]?.gpus.find((gpu) => gpu.uuid === facts.uuid)?.holders;
    if (!named?.length) return lease ? <LeaseLink id={lease} name={lease} /> : "–";
    return named.map((holder) => (
      <TwoLines key={holder.lease} under={<LeaseLink id={holder.lease} name={holder.lease_name} />}>
        <CustomerLink id={holder.org} name={holder.organisation} />
      </TwoLines>
    ));
  }

  return (
    <Panel title="GPUs" flush>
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
          {
            header: "State",
            cell(gpu) {
              const condition = conditionOf(node, gpu);
              return <StateBadge state={condition} color={CONDITIONS[condition].colour} />;
            },
          },
          { header: "Holder", cell: holders },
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
