// One of a supplier's nodes: its verification, its listing and its record.
import { Alert } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { CalendarClock } from "lucide-react";
import { useParams } from "wouter";
import { call, tenantApi } from "../../api/clients";
import { Simulated } from "../../display/badges";
import { Mono } from "../../display/Copy";
import { Columns, Facts, Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { formatGpus } from "../../format/quantity";
import { formatMillis, formatTime } from "../../format/time";
import { formatScore } from "../../market/listing";
import { Page } from "../../shell/Page";
import { ListingPanel } from "./ListingPanel";
import { NodeActions } from "./NodeActions";
import { NodeBadge } from "../../market/NodeBadge";
import type { SuppliedNode } from "./queries";
import { Verification } from "./Verification";

const CHANGING_MS = 1500;
const SETTLED_MS = 5000;

function Reliability({ node: { reliability } }: { node: SuppliedNode }) {
  const { score, uptime, starts, hardware, latency, latency_ms } = reliability;
  return (
    <Panel title="Reliability" description="The product of four parts, over the last 30 days.">
      <Facts
        facts={{
          Score: <b>{formatScore(score)}</b>,
          Uptime: formatScore(uptime),
          Starts: formatScore(starts),
          Hardware: formatScore(hardware),
          Latency: `${formatScore(latency)}${latency_ms === null ? "" : `, at ${formatMillis(latency_ms)}`}`,
        }}
      />
    </Panel>
  );
}

function Details({ node }: { node: SuppliedNode }) {
  return (
    <Panel title="Details">
      <Facts
        facts={{
          Leased: `${formatGpus(node.leased)} of ${node.claimed.gpus}`,
          Region: node.region,
          Reached: node.behind_nat ? "Through the operator’s relay" : "Directly",
          Id: <Mono>{node.id}</Mono>,
        }}
      />
    </Panel>
  );
}

export default function NodePage() {
  const { id } = useParams<{ id: string }>();
  const query = useQuery({
    queryKey: ["supplied-node", id],
    queryFn: () => call(tenantApi.GET("/v1/supplied-nodes/{id}", { params: { path: { id } } })),
    refetchInterval: ({ state: { data } }) =>
      data?.verification.state === "waiting" || data?.verification.state === "running"
        ? CHANGING_MS
        : SETTLED_MS,
  });
  const known = query.data;
  return (
    <Page
      title={known?.name ?? "Node"}
      back={{ href: "/supplier", label: "Supplier" }}
      badges={
        known && (
          <>
            <span role="status" aria-label="State" style={{ display: "flex" }}>
              <NodeBadge node={known} />
            </span>
            {known.simulated && <Simulated />}
          </>
        )
      }
      description={known && `${known.claimed.gpus} × ${known.claimed.gpu_model}`}
      actions={known && <NodeActions node={known} />}
    >
      <Loaded query={query} rows={6}>
        {(node) => (
          <>
            {node.leases_end_at && node.leased > 0 && (
              <Alert color="yellow" role="note" icon={<CalendarClock size={18} />}>
                Its leases are stopped on {formatTime(node.leases_end_at)}. Keep it running until
                then.
              </Alert>
            )}
            <Columns
              aside={
                <>
                  <Details node={node} />
                  {node.has_joined && <Reliability node={node} />}
                </>
              }
            >
              <ListingPanel node={node} />
              <Verification node={node} />
            </Columns>
          </>
        )}
      </Loaded>
    </Page>
  );
}
