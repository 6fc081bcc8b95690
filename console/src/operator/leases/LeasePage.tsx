// One lease, as staff see it.
import { Alert } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { LifeBuoy, TriangleAlert } from "lucide-react";
import { useParams } from "wouter";
import { useCan } from "../../accounts/session";
import { call, operatorApi } from "../../api/clients";
import { sentence } from "../../api/problem";
import { describeServiceLevel } from "../../billing/serviceLevel";
import { Simulated, StateBadge } from "../../display/badges";
import { Mono } from "../../display/Copy";
import { Columns, Facts, Panel, Stat, Stats } from "../../display/Panel";
import { formatExactMoney } from "../../format/money";
import { formatBytes, formatGpus, humanise, plural } from "../../format/quantity";
import { formatDuration, formatTime } from "../../format/time";
import { ConfirmButton } from "../../forms/ConfirmButton";
import { ON_FAULT } from "../../leases/faults";
import { Fittings } from "../../leases/Fittings";
import { Incident } from "../../leases/Incident";
import {
  describeGpus,
  hourlyCost,
  isEnding,
  isFinal,
  isWaiting,
  termsOf,
  type Lease,
} from "../../leases/lease";
import { LeaseWipe } from "../../leases/LeaseWipe";
import { Members } from "../../leases/Members";
import { Outages } from "../../leases/Outages";
import { PlacementNotices } from "../../leases/PlacementNotices";
import { NOUNS } from "../../leases/products";
import { ProgramFault } from "../../leases/ProgramFault";
import { Receipts } from "../../leases/Receipts";
import { LeaseTimeline } from "../../leases/Timeline";
import { Topology } from "../../leases/Topology";
import { TicketTable } from "../../support/TicketTable";
import { LoadedPage } from "../controls/LoadedPage";
import { CustomerLink, LeaseLink, NodeLink } from "../links";
import { leaseQuery, LIVE_MS, nodeQuery } from "../queries";
import { Rental } from "./Rental";

function Terminate({ lease }: { lease: Lease }) {
  if (!useCan()("serve_customers") || isEnding(lease)) return null;
  return (
    <ConfirmButton
      danger
      variant="light"
      label="Terminate"
      title={`Terminate ${lease.name}?`}
      action={() =>
        call(operatorApi.DELETE("/operator/v1/leases/{id}", { params: { path: { id: lease.id } } }))
      }
      done="The lease is being terminated."
    >
      {isWaiting(lease)
        ? `The order of ${lease.organisation} is cancelled, and will not start.`
        : `The ${NOUNS[lease.product]} of ${lease.organisation} ends, and its disk is wiped for good. To stop a customer’s leases and keep their data, suspend the customer instead.`}
      {lease.nodes > 1 && ` This applies to all ${lease.nodes} nodes of the lease.`}
      {lease.rental && !lease.rental.ended && " The rest of its term is not charged."}
    </ConfirmButton>
  );
}

function NamedNode({ id }: { id: string }) {
  const name = useQuery(nodeQuery(id)).data?.name;
  return name ? <NodeLink id={id} name={name} /> : <Mono>{id}</Mono>;
}

function Details({ lease }: { lease: Lease }) {
  const { cpu_millis, memory_bytes, disk_bytes } = lease.resources;
  return (
    <Panel title="Details">
      <Facts
        facts={{
          Id: <Mono>{lease.id}</Mono>,
          Customer: <CustomerLink id={lease.org} name={lease.organisation} />,
          Node: lease.node ? <NamedNode id={lease.node} /> : "None",
          "Member of": lease.member_of && (
            <LeaseLink id={lease.member_of} name={`A lease of ${lease.nodes} nodes`} />
          ),
          ...termsOf(lease),
          "Service level": describeServiceLevel(lease.care.service_level),
          "After a fault": ON_FAULT[lease.care.on_fault].label,
          Image: <Mono>{lease.image}</Mono>,
          Command: lease.command.length > 0 && <Mono>{lease.command.join(" ")}</Mono>,
          "Exit status": lease.exit_status,
          Resources:
            lease.node &&
            `${plural(cpu_millis / 1000, "CPU")}, ${formatBytes(memory_bytes)} RAM, ${formatBytes(disk_bytes)} disk`,
          "Private IP": lease.private_ip,
          SSH: lease.ssh && `${lease.ssh.host}:${lease.ssh.port}`,
          Ports: lease.ports
            .map((port) => `${port.port} at ${port.host}:${port.host_port}`)
            .join(", "),
          Ordered: formatTime(lease.created_at),
          "Kept until": lease.kept_until && formatTime(lease.kept_until),
          Ended: lease.ended_at && formatTime(lease.ended_at),
        }}
      />
    </Panel>
  );
}

export default function LeasePage() {
  const { id } = useParams<{ id: string }>();
  const query = useQuery({
    ...leaseQuery(id),
    refetchInterval: ({ state: { data } }) => (data && isFinal(data) ? false : LIVE_MS),
  });
  return (
    <LoadedPage
      query={query}
      title="Lease"
      back={{ href: "/leases", label: "Leases" }}
      heading={(lease) => ({
        title: lease.name,
        description: lease.progress && sentence(lease.progress),
        badges: (
          <>
            <StateBadge state={lease.state} />
            {lease.simulated && <Simulated />}
          </>
        ),
        actions: <Terminate lease={lease} />,
      })}
    >
      {(lease) => (
        <>
          {lease.failure && (
            <Alert
              color="red"
              icon={<TriangleAlert size={18} />}
              title={humanise(lease.failure.code)}
            >
              {sentence(lease.failure.detail)}
            </Alert>
          )}
          <Incident lease={lease} />
          <ProgramFault lease={lease} />
          <PlacementNotices lease={lease} />
          <Stats>
            <Stat
              label="GPUs"
              value={formatGpus(lease.gpu_count * (lease.member_of ? 1 : lease.nodes))}
              note={lease.nodes > 1 ? describeGpus(lease) : lease.gpu_model}
            />
            <Stat
              label="Price per hour"
              value={hourlyCost(lease)}
              note={`${formatExactMoney(lease.price_per_gpu_hour, lease.currency)} for ${lease.share ? "a whole" : "each"} GPU`}
            />
            <Stat label="Billed time" value={formatDuration(lease.billed_seconds)} />
          </Stats>
          <Columns aside={<Details lease={lease} />}>
            <Rental lease={lease} />
            <Members lease={lease} />
            <LeaseWipe lease={lease} />
            <Fittings lease={lease} />
            <Panel title="Timeline">
              <LeaseTimeline lease={lease} />
            </Panel>
            <Outages lease={lease} />
            <Receipts lease={lease} />
            <Topology lease={lease} />
            <Panel title="Tickets" flush>
              <TicketTable
                filter={{ org: lease.org, lease: lease.id }}
                empty={{ icon: LifeBuoy, title: "No tickets about this lease" }}
              />
            </Panel>
          </Columns>
        </>
      )}
    </LoadedPage>
  );
}
