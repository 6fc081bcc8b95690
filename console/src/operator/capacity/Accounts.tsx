// The capacity accounts for a chosen period, whole or in groups.
import { Button, Group, NativeSelect, Title } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Cpu } from "lucide-react";
import type { Operator } from "../../api/clients";
import { DataTable, TwoLines } from "../../display/DataTable";
import { DownloadButton } from "../../display/DownloadButton";
import { Panel } from "../../display/Panel";
import { Empty, Loaded } from "../../display/states";
import { compare, sum } from "../../format/decimal";
import { humanise } from "../../format/quantity";
import { ROW_BUTTON } from "../../forms/DialogButton";
import { useFilters } from "../../forms/filters";
import { usePeriod } from "../controls/period";
import { formatQuantity, formatShare } from "../figures";
import { CustomerLink } from "../links";
import { GroupAccounts } from "./GroupAccounts";
import { readAccounts, stepFor } from "./history";
import { LEVELS } from "./levels";

type Grouping = Operator<"CapacityAccounts">["by"];
type CapacityGroup = Operator<"CapacityGroup">;

const GROUPINGS: Record<Grouping, string> = {
  fleet: "Whole fleet",
  org: "Customer",
  project: "Project",
  region: "Region",
  gpu_model: "GPU model",
};

const NO_GPUS = {
  icon: Cpu,
  title: "No GPUs in this period",
  text: "The accounts begin when a node joins, or when an inventory is imported.",
};

const hoursOf = ({ whole }: CapacityGroup) => sum(Object.values(whole.uses));
const paidHoursOf = ({ whole: { uses } }: CapacityGroup) =>
  sum([uses.paid ?? "0", uses.paid_standby ?? "0"]);

function nameOf({ key, name }: CapacityGroup, by: Grouping): string {
  if (key) return name || key;
  return by === "org" || by === "project" ? "Held by nobody" : "Not set";
}

interface GroupsProps {
  by: Grouping;
  groups: CapacityGroup[];
  shown: CapacityGroup;
  onShow: (key: string) => void;
}

function Groups({ by, groups, shown, onShow }: GroupsProps) {
  return (
    <Panel flush>
      <DataTable
        label="Groups"
        rows={groups}
        rowsAtATime={10}
        rowKey={({ key }) => key}
        empty={NO_GPUS}
        columns={[
          {
            header: GROUPINGS[by],
            cell: (group) => (
              <TwoLines>
                {by === "org" && group.key ? (
                  <CustomerLink id={group.key} name={nameOf(group, by)} />
                ) : (
                  nameOf(group, by)
                )}
              </TwoLines>
            ),
          },
          ...LEVELS.map(({ level }) => ({
            header: `${humanise(level)} now`,
            kind: "number" as const,
            cell: ({ now }: CapacityGroup) => formatQuantity(now[level].gpus),
          })),
          { header: "GPU-hours", kind: "number", cell: (group) => formatQuantity(hoursOf(group)) },
          {
            header: "Paid GPU-hours",
            kind: "number",
            cell: (group) => (
              <TwoLines under={`${formatShare(group.whole.paid_occupancy)} of healthy`}>
                {formatQuantity(paidHoursOf(group))}
              </TwoLines>
            ),
          },
          {
            header: "Charts",
            kind: "actions",
            cell: (group) => (
              <Button
                {...ROW_BUTTON}
                variant={group === shown ? "light" : "subtle"}
                aria-label={`Show ${nameOf(group, by)}`}
                aria-pressed={group === shown}
                onClick={() => onShow(group.key)}
              >
                Show
              </Button>
            ),
          },
        ]}
      />
    </Panel>
  );
}

export function Accounts() {
  const { span, days, picker } = usePeriod("Last 30 days");
  // The empty key is a group's too, so it cannot stand for no choice.
  const [filters, setFilters] = useFilters({ by: "fleet", group: "*" });
  const by = (Object.hasOwn(GROUPINGS, filters.by) ? filters.by : "fleet") as Grouping;
  const asked = { ...span, by, step: stepFor(days) };
  const query = useQuery({
    queryKey: ["capacity", "accounts", asked],
    queryFn: () => readAccounts(asked),
    placeholderData: keepPreviousData,
    refetchInterval: 60_000,
  });
  return (
    <>
      <Group align="flex-end" gap="sm" aria-busy={query.isPlaceholderData}>
        {picker}
        <NativeSelect
          label="Group by"
          size="xs"
          mr="auto"
          data={Object.entries(GROUPINGS).map(([value, label]) => ({ value, label }))}
          value={by}
          onChange={({ target }) => setFilters({ by: target.value, group: "*" })}
        />
        <DownloadButton
          size="xs"
          name="capacity.csv"
          path="/operator/v1/capacity/accounts.csv"
          query={asked}
        >
          Download CSV
        </DownloadButton>
      </Group>
      <Loaded query={query} rows={6}>
        {({ by, step, groups: all }) => {
          const groups = all
            .filter((group) => Number(hoursOf(group)) + Number(group.now.delivered.gpus) > 0)
            .toSorted((a, b) => Number(!a.key) - Number(!b.key) || compare(hoursOf(b), hoursOf(a)));
          const shown = groups.find(({ key }) => key === filters.group) ?? groups[0];
          if (!shown)
            return (
              <Panel>
                <Empty {...NO_GPUS} />
              </Panel>
            );
          return (
            <>
              {by !== "fleet" && (
                <>
                  <Groups {...{ by, groups, shown }} onShow={(group) => setFilters({ group })} />
                  <Title order={2} fz="lg">
                    {nameOf(shown, by)}
                  </Title>
                </>
              )}
              <GroupAccounts group={shown} step={step} endsNow={!span.to} />
            </>
          );
        }}
      </Loaded>
    </>
  );
}
