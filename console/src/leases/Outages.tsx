// The times when a lease was not getting what was sold, and what each earned.
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { CircleCheck } from "lucide-react";
import { call, sharedApi, type Tenant } from "../api/clients";
import { sentence } from "../api/problem";
import { StateBadge } from "../display/badges";
import { TwoLines } from "../display/DataTable";
import { PagedTable } from "../display/PagedTable";
import { Panel } from "../display/Panel";
import { compare, isZero } from "../format/decimal";
import { formatMoney, formatPrice } from "../format/money";
import { formatDuration, formatTime } from "../format/time";
import { CAUSE_NAMES } from "./faults";
import { isFinal, type Lease } from "./lease";

export function CountsBadge({ counts }: { counts: boolean }) {
  return counts ? <StateBadge state="counts" color="orange" /> : <StateBadge state="excluded" />;
}

/** Rounded as an invoice rounds, but never so that something reads as nothing. */
function formatCredit(credit: string, currency: string): string {
  if (isZero(credit)) return "–";
  return (compare(credit, "1") < 0 ? formatPrice : formatMoney)(credit, currency);
}

function Length({ outage: { began_at, ended_at } }: { outage: Tenant<"Outage"> }) {
  if (!ended_at) return <StateBadge state="ongoing" color="red" />;
  return formatDuration((Date.parse(ended_at) - Date.parse(began_at)) / 1000);
}

/** Nothing, for a lease that has had none. */
export function Outages({ lease }: { lease: Lease }) {
  const load = (page: { after?: string; limit: number }) =>
    call(
      sharedApi.GET("/v1/outages", {
        params: { query: { ...page, lease: lease.id, newest_first: true } },
      }),
    );
  // An outage ends with its node's next evidence, which changes nothing in the lease.
  const refreshMs = isFinal(lease) ? undefined : 5000;
  const queryKey = ["outages", lease.id, lease.state];
  const first = useQuery({
    queryKey,
    queryFn: () => load({ limit: 1 }),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => !state.data?.items.length && refreshMs,
  });
  if (!first.error && !first.data?.items.length) return null;
  return (
    <Panel
      flush
      title="Outages"
      description={`No outage is billed.${lease.care.service_level ? " Those that count against the objective can also earn a credit." : ""}`}
    >
      <PagedTable
        label="Outages"
        queryKey={queryKey}
        load={load}
        pageSize={5}
        refreshMs={refreshMs}
        rowKey={({ id }) => id}
        empty={{ icon: CircleCheck, title: "No outages" }}
        columns={[
          {
            header: "Cause",
            cell: ({ cause, detail }) => (
              <TwoLines under={sentence(detail)}>{CAUSE_NAMES[cause]}</TwoLines>
            ),
          },
          lease.members.length > 0 && { header: "Member", cell: ({ lease_name }) => lease_name },
          { header: "Began", cell: ({ began_at }) => formatTime(began_at) },
          { header: "Length", kind: "number", cell: (outage) => <Length outage={outage} /> },
          { header: "Objective", cell: ({ counts }) => <CountsBadge counts={counts} /> },
          {
            header: "Credit",
            kind: "number",
            cell: ({ credit }) => formatCredit(credit, lease.currency),
          },
        ]}
      />
    </Panel>
  );
}
