// How well the cloud has been run, over a period.
import { Group, Stack, Text } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { CircleCheck } from "lucide-react";
import { call, operatorApi, type Operator } from "../../api/clients";
import { StateBadge } from "../../display/badges";
import { Columns, Panel } from "../../display/Panel";
import { Empty, Loaded } from "../../display/states";
import { TextLink } from "../../display/TextLink";
import { formatMoney } from "../../format/money";
import { formatNumber, plural } from "../../format/quantity";
import { formatDuration } from "../../format/time";
import { CAUSE_NAMES, type OutageCause } from "../../leases/faults";
import { CountsBadge } from "../../leases/Outages";
import { Page } from "../../shell/Page";
import { usePeriod } from "../controls/period";
import { CustomerLink } from "../links";
import { STATES } from "../repairs/repair";
import { formatMinutes } from "../support/minutes";
import { Bars } from "./Bars";
import { Headlines } from "./Headlines";
import { Timings } from "./Timings";

interface Props {
  operations: Operator<"Operations">;
}

function OutagesByCause({ operations: { outages, service_credits, currency } }: Props) {
  return (
    <Panel
      title="Outages by cause"
      description="None is billed. Those that count against an objective can earn credit."
      actions={
        <Text>
          <b>{formatMoney(service_credits, currency)}</b> in service credits
        </Text>
      }
    >
      {outages.length === 0 ? (
        <Empty icon={CircleCheck} color="green" title="No outages in this period" />
      ) : (
        <Bars
          label="Outages by cause"
          bars={outages.map(({ cause, counts, outages, seconds }) => ({
            key: `${cause} ${counts}`,
            name: (
              <>
                {CAUSE_NAMES[cause as OutageCause]} <CountsBadge counts={counts} />
              </>
            ),
            amount: seconds,
            figure: formatDuration(seconds),
            remark: plural(outages, "outage"),
            colour: counts ? "orange.5" : "gray.5",
          }))}
        />
      )}
    </Panel>
  );
}

function OpenRepairs({ operations: { open_repairs, overdue_repairs, automation } }: Props) {
  const states = Object.entries(STATES).filter(([state]) => open_repairs[state]);
  return (
    <Panel
      title="Open repairs now"
      actions={
        <Text>
          <TextLink href="/repairs">All repairs</TextLink>
        </Text>
      }
    >
      <Stack gap="xs">
        {states.map(([state, { label, colour }]) => (
          <Group key={state} justify="space-between">
            <StateBadge state={state} label={label} color={colour} />
            <Text fw={600}>{formatNumber(open_repairs[state] ?? 0)}</Text>
          </Group>
        ))}
        {states.length === 0 && <Text c="dimmed">Nothing is under repair.</Text>}
        {overdue_repairs > 0 && <Text c="red">{plural(overdue_repairs, "repair")} overdue</Text>}
        <Group justify="space-between" pt="xs" style={{ borderTop: "1px solid var(--line)" }}>
          <Text>Automatic repairs</Text>
          {automation.halted ? (
            <StateBadge state="halted" color="red" />
          ) : (
            <StateBadge state="running" color="green" />
          )}
        </Group>
      </Stack>
    </Panel>
  );
}

function SupportTime({ operations: { support } }: Props) {
  return (
    <Panel title="Most support time">
      {support.length === 0 ? (
        <Text c="dimmed">No time was logged in this period.</Text>
      ) : (
        <Bars
          label="Support time by customer"
          bars={support.map(({ org, organisation, minutes, tickets }) => ({
            key: org,
            name: <CustomerLink id={org} name={organisation} />,
            amount: minutes,
            figure: formatMinutes(minutes),
            remark: plural(tickets, "ticket"),
          }))}
        />
      )}
    </Panel>
  );
}

export default function OperationsPage() {
  const { span, picker } = usePeriod("Last 30 days");
  const query = useQuery({
    queryKey: ["operations", span],
    queryFn: () => call(operatorApi.GET("/operator/v1/operations", { params: { query: span } })),
    placeholderData: keepPreviousData,
    refetchInterval: 60_000,
  });
  return (
    <Page
      title="Operations"
      description="How well the cloud has been run."
      actions={
        <Group gap="xs" align="flex-end">
          {picker}
        </Group>
      }
    >
      <Loaded query={query} rows={8}>
        {(operations) => (
          <Stack gap={20} aria-busy={query.isPlaceholderData}>
            <Headlines operations={operations} />
            <Columns
              aside={
                <>
                  <OpenRepairs operations={operations} />
                  <SupportTime operations={operations} />
                </>
              }
            >
              <OutagesByCause operations={operations} />
              <Timings operations={operations} />
            </Columns>
          </Stack>
        )}
      </Loaded>
    </Page>
  );
}
