// The versions that each pool's nodes must run, and the nodes that differ.
import { Box, SimpleGrid } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Cpu } from "lucide-react";
import { call, operatorApi } from "../../api/clients";
import { sentence } from "../../api/problem";
import { StateBadge } from "../../display/badges";
import { Mono } from "../../display/Copy";
import { DataTable, TwoLines } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { Empty, Loaded } from "../../display/states";
import { formatNumber, plural } from "../../format/quantity";
import { formatSpan, secondsOf } from "../../format/time";
import { Allowed } from "../controls/Allowed";
import { NodeLink } from "../links";
import { LIVE_MS } from "../queries";
import { SetBaseline, VERSIONS, type Baseline } from "./SetBaseline";

function Standing({ baseline: { versions, rollout, drifted, nodes } }: { baseline: Baseline }) {
  if (rollout) {
    const done = `${formatNumber(nodes - drifted.length)} of ${formatNumber(nodes)}`;
    return <StateBadge state="running" label={`Rolling out: ${done}`} />;
  }
  if (drifted.length > 0)
    return <StateBadge state="impaired" label={`${plural(drifted.length, "node")} drifted`} />;
  if (Object.values(versions).some(Boolean)) return <StateBadge state="ok" label="No drift" />;
  return <StateBadge state="none" label="No baseline" />;
}

function describePool({ region, nodes, rollout }: Baseline): string {
  const pool = `${region} · ${plural(nodes, "node")}`;
  if (!rollout) return pool;
  const notice =
    secondsOf(rollout.notice) > 0 ? `a notice of ${formatSpan(rollout.notice)}` : "no notice";
  return `${pool} · upgrading ${formatNumber(rollout.at_once)} at a time, with ${notice}`;
}

function Pool({ baseline }: { baseline: Baseline }) {
  const { versions, drifted, rollout } = baseline;
  return (
    <Panel
      flush
      title={baseline.gpu_model}
      description={describePool(baseline)}
      actions={
        <>
          <Standing baseline={baseline} />
          <Allowed to="administer_cloud">
            <SetBaseline baseline={baseline} />
          </Allowed>
        </>
      }
    >
      <SimpleGrid cols={{ base: 2, sm: 4 }} p="md" fz="sm">
        {VERSIONS.map(({ field, label }) => (
          <div key={field}>
            <Box c="dimmed">{label}</Box>
            {versions[field] ? <Mono>{versions[field]}</Mono> : "Any"}
          </div>
        ))}
      </SimpleGrid>
      {drifted.length > 0 && (
        <div style={{ borderTop: "1px solid var(--line)" }}>
          <DataTable
            label={`Drifted nodes of ${baseline.gpu_model} in ${baseline.region}`}
            rows={drifted}
            rowsAtATime={10}
            rowKey={({ node }) => node}
            empty={{ title: "No node differs" }}
            columns={[
              {
                header: rollout ? "Still to upgrade" : "Drifted node",
                cell: ({ node, node_name }) => (
                  <TwoLines>
                    <NodeLink id={node} name={node_name} />
                  </TwoLines>
                ),
              },
              { header: "Difference", cell: ({ detail }) => sentence(detail) },
            ]}
          />
        </div>
      )}
    </Panel>
  );
}

export function Baselines() {
  const query = useQuery({
    queryKey: ["baselines"],
    queryFn: () => call(operatorApi.GET("/operator/v1/baselines")),
    refetchInterval: LIVE_MS,
  });
  return (
    <Loaded query={query}>
      {({ items }) =>
        items.length > 0 ? (
          items.map((pool) => <Pool key={`${pool.region} ${pool.gpu_model}`} baseline={pool} />)
        ) : (
          <Panel flush>
            <Empty
              icon={Cpu}
              title="No pools yet"
              text="The GPUs of one model in one region are a pool."
            />
          </Panel>
        )
      }
    </Loaded>
  );
}
