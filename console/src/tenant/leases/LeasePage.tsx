// One lease: its state as it changes, the ways into it, and what it is doing.
import { Alert, Loader, Tabs } from "@mantine/core";
import { CircleAlert, Hourglass, Info } from "lucide-react";
import { useState } from "react";
import { useParams } from "wouter";
import { sentence } from "../../api/problem";
import { Simulated } from "../../display/badges";
import { Mono } from "../../display/Copy";
import { Columns, Facts, Panel } from "../../display/Panel";
import { Empty, Loaded } from "../../display/states";
import { TextLink } from "../../display/TextLink";
import { humanise } from "../../format/quantity";
import { formatDuration, formatTime } from "../../format/time";
import { joinWords } from "../../forms/parsing";
import { Fittings } from "../../leases/Fittings";
import { Incident } from "../../leases/Incident";
import {
  describeGpus,
  hourlyCost,
  isDelivered,
  isStarting,
  isWaiting,
  termsOf,
  type Lease,
} from "../../leases/lease";
import { LeaseBadge } from "../../leases/LeaseBadge";
import { LeaseWipe } from "../../leases/LeaseWipe";
import { Members } from "../../leases/Members";
import { Outages } from "../../leases/Outages";
import { PlacementNotices } from "../../leases/PlacementNotices";
import { ProgramFault } from "../../leases/ProgramFault";
import { Receipts } from "../../leases/Receipts";
import { LeaseTimeline } from "../../leases/Timeline";
import { Topology } from "../../leases/Topology";
import { isAtSource } from "../../market/hosts";
import { useProjects } from "../../members/projects";
import { Page } from "../../shell/Page";
import { useMayRunIn } from "../organisation/access";
import { describeResources } from "../storefront/offers";
import { Connect } from "./Connect";
import { FaultPanel } from "./FaultPanel";
import { FittingsActions } from "./FittingsActions";
import { GpuCharts } from "./GpuCharts";
import { LeaseActions } from "./LeaseActions";
import { Logs } from "./Logs";
import { ReplacementOffer } from "./ReplacementOffer";
import { StopNotice } from "./StopNotice";
import { TerminalPanel } from "./TerminalPanel";
import { TermPanel } from "./TermPanel";
import { ThirdPartyNotice } from "./ThirdPartyNotice";
import { useLiveLease } from "./useLiveLease";

function Notices({ lease }: { lease: Lease }) {
  const { failure, progress, exit_status, exporting } = lease;
  return (
    <>
      {lease.member_of && (
        <Alert color="gray" role="note" icon={<Info size={18} />}>
          This pod is rank {lease.rank} of{" "}
          <TextLink inline href={`/leases/${lease.member_of}`}>
            a lease of {lease.nodes} nodes
          </TextLink>
          . Its members are stopped, started, extended and terminated together, from that page.
        </Alert>
      )}
      <ThirdPartyNotice lease={lease} />
      <PlacementNotices lease={lease} />
      {isStarting(lease) && (
        <Alert color="blue" role="status" icon={<Loader size={16} color="blue" />} title="Starting">
          {progress && sentence(progress)} {!exporting && "Billing starts once you can log in."}
        </Alert>
      )}
      {failure && failure.code !== "cancelled" && lease.state !== "stopped" && (
        <Alert color={isDelivered(lease) ? "yellow" : "red"} icon={<CircleAlert size={18} />}>
          {sentence(failure.detail)}
        </Alert>
      )}
      <Incident lease={lease} />
      <ProgramFault lease={lease} />
      {lease.state === "stopped" && <StopNotice lease={lease} />}
      {isDelivered(lease) && exporting && (
        <Alert color="blue" role="status" icon={<Info size={18} />} title="Running for export">
          Copy your data out over SSH. This run is free, has no GPU, and stops by itself within a
          few hours.
        </Alert>
      )}
      {isDelivered(lease) && !exporting && exit_status !== null && lease.command.length > 0 && (
        <Alert color="gray" role="status" icon={<Info size={18} />}>
          Its command ended with status {exit_status}. The pod is still running, and billed.
        </Alert>
      )}
    </>
  );
}

function Details({ lease }: { lease: Lease }) {
  const isMetal = lease.product === "metal";
  const mono = (...lines: (string | null)[]) =>
    lines.some(Boolean) &&
    lines.map((line) => (
      <div key={line}>
        <Mono>{line ?? ""}</Mono>
      </div>
    ));
  return (
    <Facts
      facts={{
        "Per hour": hourlyCost(lease),
        "Billed time": formatDuration(lease.billed_seconds),
        Project: useProjects().nameOf(lease.project),
        ...termsOf(lease),
        Host: lease.third_party && `${lease.third_party.name}, a third party`,
        Resources: lease.node && describeResources(lease.resources),
        Image: mono(lease.image),
        "Login user": mono(lease.machine?.user ?? null),
        Hostname: mono(lease.machine?.hostname ?? null),
        Command: mono(joinWords(lease.command)),
        "Exit status": lease.exit_status,
        [lease.machine ? "On power-off" : "On exit"]:
          lease.on_exit !== "keep" && !isMetal && humanise(lease.on_exit),
        Environment: mono(...Object.entries(lease.env).map((pair) => pair.join("="))),
        Secrets: mono(...lease.secret_names),
        "Private IP": !isMetal && mono(lease.private_ip),
        Ordered: formatTime(lease.created_at),
        Ended: lease.ended_at && formatTime(lease.ended_at),
        Id: mono(lease.id),
      }}
    />
  );
}

function Inside({ lease }: { lease: Lease }) {
  const hasTerminal =
    useMayRunIn()(lease.project) &&
    lease.product !== "metal" &&
    !isAtSource(lease) &&
    (isDelivered(lease) || isStarting(lease));
  const [chosen, choose] = useState<string | null>("terminal");
  const tab = hasTerminal ? chosen : "logs";
  return (
    <Tabs value={tab} onChange={choose}>
      <Tabs.List>
        {hasTerminal && (
          <Tabs.Tab value="terminal">{lease.machine ? "Serial console" : "Terminal"}</Tabs.Tab>
        )}
        <Tabs.Tab value="logs">{lease.machine ? "Console log" : "Logs"}</Tabs.Tab>
      </Tabs.List>
      {hasTerminal && (
        <Tabs.Panel value="terminal">
          <TerminalPanel lease={lease} />
        </Tabs.Panel>
      )}
      <Tabs.Panel value="logs">{tab === "logs" && <Logs lease={lease} />}</Tabs.Panel>
    </Tabs>
  );
}

export default function LeasePage() {
  const query = useLiveLease(useParams<{ id: string }>().id);
  const known = query.data;
  return (
    <Page
      title={known?.name ?? "Lease"}
      back={
        known?.member_of
          ? { href: `/leases/${known.member_of}`, label: "The whole lease" }
          : { href: "/leases", label: "Leases" }
      }
      badges={
        known && (
          <>
            <span role="status" aria-label="State" style={{ display: "flex" }}>
              <LeaseBadge lease={known} />
            </span>
            {known.simulated && <Simulated />}
          </>
        )
      }
      description={known && describeGpus(known)}
      actions={known && <LeaseActions lease={known} />}
    >
      <Loaded query={query} rows={6}>
        {(lease) => (
          <>
            <Notices lease={lease} />
            <ReplacementOffer lease={lease} />
            <Columns
              aside={
                <>
                  <TermPanel lease={lease} />
                  <Panel title="Details">
                    <Details lease={lease} />
                  </Panel>
                  <FaultPanel lease={lease} />
                  <Panel title="Timeline">
                    <LeaseTimeline lease={lease} />
                  </Panel>
                </>
              }
            >
              <Members lease={lease} />
              <LeaseWipe lease={lease} />
              <Connect lease={lease} />
              {/* Logs and charts poll, which is wasted on a lease that may wait for months. */}
              <Panel flush>
                {isWaiting(lease) ? (
                  <Empty
                    icon={Hourglass}
                    title="Not started yet"
                    text={`Its ${lease.machine ? "console appears" : "terminal, logs and charts appear"} here when it starts. You can close this page meanwhile.`}
                  />
                ) : (
                  <Inside key={lease.id} lease={lease} />
                )}
              </Panel>
              <Fittings
                lease={lease}
                actions={!lease.third_party && <FittingsActions lease={lease} />}
              />
              {/* A machine's GPUs are under its own driver, so its node cannot read them. */}
              {!isWaiting(lease) && !lease.machine && <GpuCharts lease={lease} />}
              <Outages lease={lease} />
              <Receipts lease={lease} />
              <Topology lease={lease} />
            </Columns>
          </>
        )}
      </Loaded>
    </Page>
  );
}
