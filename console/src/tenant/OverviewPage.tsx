// The first screen: credit, what is running, and what a newcomer should do next.
import { Group, SimpleGrid, Text, ThemeIcon, VisuallyHidden } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Boxes, CalendarRange, ChartColumn, Check, Cpu } from "lucide-react";
import { useCan } from "../accounts/session";
import { call, tenantApi } from "../api/clients";
import { lastDays, queryFor } from "../billing/periods";
import { UsageChart } from "../billing/UsageChart";
import { WayToPay } from "../billing/WayToPay";
import { Columns, Panel, Stat, Stats } from "../display/Panel";
import { Empty, Loaded } from "../display/states";
import { TextLink } from "../display/TextLink";
import { useNow } from "../display/When";
import { compare } from "../format/decimal";
import { formatMoney } from "../format/money";
import { formatGpus, plural } from "../format/quantity";
import { LeaseTable } from "../leases/LeaseTable";
import { Page } from "../shell/Page";
import { spendable } from "./billing/credit";
import { CreditStats, figure } from "./billing/CreditStats";
import { LaunchButton } from "./launch/LaunchButton";
import { Quotas } from "./organisation/Quotas";
import { useAccount, useBalance, useSshKeys, useUsage } from "./queries";

/** Shown until the first lease has been ordered. */
function FirstSteps() {
  const balance = useBalance().data;
  const keys = useSshKeys().data;
  const leases = useQuery({
    queryKey: ["leases", "any"],
    queryFn: () => call(tenantApi.GET("/v1/leases", { params: { query: { limit: 1 } } })),
  }).data;
  if (!balance || !keys || leases?.items.length !== 0) return null;
  const steps = [
    {
      title: "Get credit",
      done: compare(spendable(balance), "0") > 0,
      text: (
        <>
          Leases are paid from credit. <WayToPay />
        </>
      ),
    },
    {
      title: "Add an SSH key",
      done: keys.length > 0,
      text: (
        <>
          <TextLink href="/ssh-keys" inline>
            Save a public key
          </TextLink>
          , or skip this and use the browser terminal.
        </>
      ),
    },
    {
      title: "Launch a pod",
      done: false,
      text: (
        <>
          <TextLink href="/launch" inline>
            Choose GPUs and an image
          </TextLink>
          . You see the cost before you start.
        </>
      ),
    },
  ];
  return (
    <Panel title="Get started">
      <SimpleGrid cols={{ base: 1, sm: 3 }} spacing="lg">
        {steps.map(({ title, done, text }, index) => (
          <Group key={title} wrap="nowrap" align="flex-start" gap="sm">
            <ThemeIcon
              variant="light"
              radius="xl"
              color={done ? "green" : undefined}
              fz="sm"
              fw={600}
            >
              {done ? <Check size={16} /> : index + 1}
            </ThemeIcon>
            <div>
              <Text fw={600}>
                {title} {done && <VisuallyHidden>(done)</VisuallyHidden>}
              </Text>
              <Text c="dimmed">{text}</Text>
            </div>
          </Group>
        ))}
      </SimpleGrid>
    </Panel>
  );
}

export default function OverviewPage() {
  const can = useCan();
  const account = useAccount();
  const usage = useUsage(queryFor(lastDays(30, useNow())));
  return (
    <Page title="Overview" actions={<LaunchButton />}>
      {can("run_leases") && <FirstSteps />}
      <Stats>
        <CreditStats />
        <Stat
          icon={CalendarRange}
          label="Last 30 days"
          value={figure(usage, ({ amount, currency }) => formatMoney(amount, currency))}
          note={usage.data && `Across ${plural(usage.data.leases.length, "lease")}`}
        />
        <Stat
          icon={Cpu}
          label="GPUs in use"
          value={figure(account, ({ eighths_held }) => formatGpus(eighths_held / 8))}
          note={account.data && `Of a quota of ${account.data.organisation.quota.gpus}`}
        />
      </Stats>
      {can("read_leases") && (
        <Panel
          flush
          title="Current leases"
          actions={
            <Text>
              <TextLink href="/leases">All leases</TextLink>
            </Text>
          }
        >
          <LeaseTable
            filter={{ live: true }}
            pageSize={5}
            empty={{
              icon: Boxes,
              title: "Nothing is running",
              text: "Pods that you launch appear here.",
            }}
          />
        </Panel>
      )}
      <Columns aside={<Quotas />}>
        <Panel
          title="Spend by day"
          actions={
            <Text>
              <TextLink href="/usage">All usage</TextLink>
            </Text>
          }
        >
          <Loaded query={usage} rows={5}>
            {(data) =>
              data.days.length > 0 ? (
                <UsageChart usage={data} height={190} />
              ) : (
                <Empty icon={ChartColumn} title="No usage in the last 30 days" />
              )
            }
          </Loaded>
        </Panel>
      </Columns>
    </Page>
  );
}
