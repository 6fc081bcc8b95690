// One repair: what was found, what has been tried, and what it waits for.
import { Alert, Group, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Hourglass, Wrench } from "lucide-react";
import { useParams } from "wouter";
import { call, operatorApi } from "../../api/clients";
import { sentence } from "../../api/problem";
import { Simulated, StateBadge } from "../../display/badges";
import { Mono } from "../../display/Copy";
import { DataTable, TwoLines } from "../../display/DataTable";
import { Columns, Facts, Panel } from "../../display/Panel";
import { TextLink } from "../../display/TextLink";
import { When } from "../../display/When";
import { formatNumber, plural } from "../../format/quantity";
import { formatExactTime } from "../../format/time";
import { GpuTests } from "../../leases/GpuTests";
import timeline from "../../leases/Timeline.module.css";
import { LoadedPage } from "../controls/LoadedPage";
import { CustomerLink, LeaseLink, NodeLink } from "../links";
import { leaseQuery, LIVE_MS } from "../queries";
import { HaltNotice } from "./Breaker";
import {
  bearsOnGpus,
  historyPath,
  needsAPerson,
  REASON_NAMES,
  REMEDY_NAMES,
  titleOf,
  type Repair,
} from "./repair";
import { RepairActions } from "./RepairActions";
import { RepairBadge } from "./RepairBadge";

function adviceFor(repair: Repair): string {
  if (!bearsOnGpus(repair)) return "It closes by itself once its node stops reporting the fault.";
  if (repair.reason === "drift")
    return "Bring the node to its pool’s baseline, or change the baseline. It is then validated.";
  return repair.state === "rma"
    ? "Nothing more is tried. Replace the part, or validate it once it has been mended."
    : "Look at the part. Then validate it if it has been mended, or send it to RMA.";
}

function Waiting({ repair }: { repair: Repair }) {
  if (needsAPerson(repair)) {
    return (
      <Alert color="red" role="status" icon={<Wrench size={18} />} title="It needs a person">
        {adviceFor(repair)}
      </Alert>
    );
  }
  if (!repair.waits_for) return null;
  return (
    <Alert color="yellow" role="status" icon={<Hourglass size={18} />} title="It is waiting">
      {sentence(repair.waits_for)}
    </Alert>
  );
}

function Faults({ repair: { faults, state } }: { repair: Repair }) {
  if (faults.length === 0) return null;
  return (
    <Panel title="Faults" flush>
      <DataTable
        label="Faults"
        rows={faults}
        rowKey={({ key }) => key}
        empty={{ title: "No faults" }}
        columns={[
          {
            header: "Fault",
            cell: ({ code, xid, detail }) => (
              <TwoLines under={xid === null && <Mono>{code}</Mono>}>{sentence(detail)}</TwoLines>
            ),
          },
          {
            header: "Calls for",
            cell: ({ action }) => REMEDY_NAMES[action],
          },
          { header: "Meter", cell: ({ impairs }) => (impairs ? "Stops" : "Runs on") },
          { header: "First seen", cell: ({ at }) => <When time={at} /> },
          { header: "Times", kind: "number", cell: ({ count }) => formatNumber(count) },
          state !== "closed" && {
            header: "State",
            cell: ({ over }) =>
              over ? <StateBadge state="over" /> : <StateBadge state="open" color="red" />,
          },
        ]}
      />
    </Panel>
  );
}

function Log({ repair: { log } }: { repair: Repair }) {
  return (
    <Panel title="Log">
      <div className={timeline.scroller} role="region" aria-label="Log entries" tabIndex={0}>
        <ol className={timeline.timeline}>
          {log.toReversed().map(({ at, message }, age) => (
            <li key={log.length - age}>
              <span
                className={timeline.point}
                style={{ background: "var(--mantine-color-gray-5)" }}
              />
              <Text>{sentence(message)}</Text>
              <Text size="xs" c="dimmed">
                <time dateTime={at}>{formatExactTime(at)}</time>
              </Text>
            </li>
          ))}
        </ol>
      </div>
    </Panel>
  );
}

function Details({ repair }: { repair: Repair }) {
  const { component, device, serial, resets, reboots, closed_at } = repair;
  const isGpu = component === "gpu";
  return (
    <Panel
      title="Details"
      actions={
        isGpu && (
          <Text>
            <TextLink href={historyPath(serial || device)}>This card’s history</TextLink>
          </Text>
        )
      }
    >
      <Facts
        facts={{
          Node: repair.node_removed ? (
            `${repair.node_name} (removed)`
          ) : (
            <NodeLink id={repair.node} name={repair.node_name} />
          ),
          GPU: isGpu && <Mono>{device}</Mono>,
          Serial: serial,
          Reason: REASON_NAMES[repair.reason],
          Attempts: `${plural(resets, "reset")}, ${plural(reboots, "reboot")}`,
          Reference: repair.reference,
          "Node’s logs": repair.has_bundle ? "In the bundle" : "Not collected",
          "Fault at": repair.reason === "fault" && formatExactTime(repair.fault_at),
          Opened: formatExactTime(repair.opened_at),
          Closed: closed_at && formatExactTime(closed_at),
          Id: <Mono>{repair.id}</Mono>,
        }}
      />
    </Panel>
  );
}

function AffectedLease({ id }: { id: string }) {
  const lease = useQuery({ ...leaseQuery(id), refetchInterval: 3 * LIVE_MS }).data;
  return (
    <Group justify="space-between" wrap="nowrap" px="md" py="xs" fz="sm">
      <div>
        <TwoLines under={lease && <CustomerLink id={lease.org} name={lease.organisation} />}>
          <LeaseLink id={id} name={lease?.name ?? id} />
        </TwoLines>
      </div>
      {lease && <StateBadge state={lease.state} />}
    </Group>
  );
}

export default function RepairPage() {
  const { id } = useParams<{ id: string }>();
  const query = useQuery({
    queryKey: ["repair", id],
    queryFn: () => call(operatorApi.GET("/operator/v1/repairs/{id}", { params: { path: { id } } })),
    refetchInterval: ({ state: { data } }) => (data?.closed_at ? false : LIVE_MS / 2),
  });
  return (
    <LoadedPage
      query={query}
      title="Repair"
      back={{ href: "/repairs", label: "Repairs" }}
      heading={(repair) => ({
        title: titleOf(repair),
        description: sentence(repair.summary),
        badges: (
          <>
            <span role="status" aria-label="State" style={{ display: "flex" }}>
              <RepairBadge repair={repair} />
            </span>
            {repair.overdue && <StateBadge state="overdue" />}
            {repair.simulated && <Simulated />}
          </>
        ),
        actions: <RepairActions repair={repair} />,
      })}
    >
      {(repair) => (
        <>
          {repair.state === "cordoned" && <HaltNotice />}
          <Waiting repair={repair} />
          <Columns
            aside={
              <>
                <Details repair={repair} />
                {repair.leases.length > 0 && (
                  <Panel flush title="Affected leases">
                    {repair.leases.map((lease) => (
                      <AffectedLease key={lease} id={lease} />
                    ))}
                  </Panel>
                )}
              </>
            }
          >
            <Faults repair={repair} />
            {repair.tests.length > 0 && (
              <Panel flush title="Latest validation">
                <GpuTests tests={repair.tests} />
              </Panel>
            )}
            <Log repair={repair} />
          </Columns>
        </>
      )}
    </LoadedPage>
  );
}
