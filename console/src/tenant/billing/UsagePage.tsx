// What was spent in a period: as an invoice would list it, by day, by project and by lease.
import { Tabs } from "@mantine/core";
import { useSetState } from "@mantine/hooks";
import { CalendarRange, ChartColumn } from "lucide-react";
import { useCan } from "../../accounts/session";
import type { Tenant } from "../../api/clients";
import { PeriodFields } from "../../billing/PeriodFields";
import { namedPeriods, queryFor } from "../../billing/periods";
import { UsageChart } from "../../billing/UsageChart";
import { UsageLines } from "../../billing/UsageLines";
import { DataTable, TwoLines } from "../../display/DataTable";
import { DownloadButton } from "../../display/DownloadButton";
import { Panel, Stat, Stats } from "../../display/Panel";
import { Empty, Loaded } from "../../display/states";
import { TextLink } from "../../display/TextLink";
import { useNow } from "../../display/When";
import { compare } from "../../format/decimal";
import { formatMoney } from "../../format/money";
import { formatGpus } from "../../format/quantity";
import { formatDuration, formatUtcDate } from "../../format/time";
import { Page } from "../../shell/Page";
import { useUsage } from "../queries";
import { CreditStats, figure } from "./CreditStats";

const NOTHING = { icon: ChartColumn, title: "No usage in this period" };

function dearestFirst<Row extends { amount: string }>(rows: Row[]): Row[] {
  return rows.toSorted((a, b) => compare(b.amount, a.amount));
}

function Breakdown({ usage }: { usage: Tenant<"Usage"> }) {
  const seesLeases = useCan()("read_leases");
  const projects = new Map(usage.projects.map(({ project, name }) => [project, name]));
  const money = ({ amount }: { amount: string }) => formatMoney(amount, usage.currency);
  const amount = { header: "Amount", kind: "number", cell: money } as const;
  const table = { empty: NOTHING, rowsAtATime: 50 };
  return (
    <Tabs defaultValue="charge" keepMounted={false} styles={{ tab: { paddingInline: 12 } }}>
      <Tabs.List>
        <Tabs.Tab value="charge">Charges</Tabs.Tab>
        <Tabs.Tab value="lease">By lease</Tabs.Tab>
        <Tabs.Tab value="project">By project</Tabs.Tab>
        <Tabs.Tab value="day">By day</Tabs.Tab>
      </Tabs.List>
      <Tabs.Panel value="charge">
        <UsageLines usage={usage} />
      </Tabs.Panel>
      <Tabs.Panel value="lease">
        <DataTable
          {...table}
          label="Usage by lease"
          rows={dearestFirst(usage.leases)}
          rowKey={({ lease }) => lease}
          columns={[
            {
              header: "Lease",
              cell: ({ lease, name }) => (
                <TwoLines>
                  {seesLeases ? <TextLink href={`/leases/${lease}`}>{name}</TextLink> : name}
                </TwoLines>
              ),
            },
            { header: "Project", cell: ({ project }) => projects.get(project) },
            {
              header: "GPUs",
              cell: ({ gpu_count, offer }) => `${formatGpus(gpu_count)} × ${offer}`,
            },
            { header: "Time", kind: "number", cell: ({ seconds }) => formatDuration(seconds) },
            amount,
          ]}
        />
      </Tabs.Panel>
      <Tabs.Panel value="project">
        <DataTable
          {...table}
          label="Usage by project"
          rows={dearestFirst(usage.projects)}
          rowKey={({ project }) => project}
          columns={[{ header: "Project", cell: ({ name }) => <TwoLines>{name}</TwoLines> }, amount]}
        />
      </Tabs.Panel>
      <Tabs.Panel value="day">
        <DataTable
          {...table}
          label="Usage by day"
          rows={usage.days.toReversed()}
          rowKey={({ day }) => day}
          columns={[
            { header: "Day (UTC)", cell: ({ day }) => <TwoLines>{formatUtcDate(day)}</TwoLines> },
            {
              header: "Projects",
              cell: (day) => day.projects.map((part) => `${part.name} ${money(part)}`).join(", "),
            },
            amount,
          ]}
        />
      </Tabs.Panel>
    </Tabs>
  );
}

export default function UsagePage() {
  const [period, change] = useSetState(namedPeriods(useNow())["This month"]);
  const query = queryFor(period);
  const usage = useUsage(query);
  return (
    <Page
      title="Usage"
      description="Up to the second, whether invoiced or not. Days are in UTC."
      actions={
        query && (
          <DownloadButton
            name={`usage-${period.first}-to-${period.last}.csv`}
            path="/v1/usage.csv"
            query={query}
          >
            Export CSV
          </DownloadButton>
        )
      }
    >
      <Stats>
        <Stat
          icon={CalendarRange}
          label="In this period"
          value={figure(usage, ({ subtotal, currency }) => formatMoney(subtotal, currency))}
          note="Before promotional credit and tax"
        />
        <CreditStats />
      </Stats>
      <Panel filters={<PeriodFields period={period} change={change} />}>
        {query ? (
          <Loaded query={usage} rows={6}>
            {(data) =>
              data.days.length > 0 ? <UsageChart usage={data} /> : <Empty {...NOTHING} />
            }
          </Loaded>
        ) : (
          <Empty icon={CalendarRange} title="Choose two dates, the earlier one first" />
        )}
      </Panel>
      {usage.data && usage.data.lines.length > 0 && (
        <Panel flush>
          <Breakdown usage={usage.data} />
        </Panel>
      )}
    </Page>
  );
}
