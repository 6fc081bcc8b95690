// A list of repairs, newest first.
import { Group } from "@mantine/core";
import { call, operatorApi } from "../../api/clients";
import { sentence } from "../../api/problem";
import { StateBadge } from "../../display/badges";
import { TwoLines, type Column } from "../../display/DataTable";
import { PagedTable } from "../../display/PagedTable";
import type { EmptyProps } from "../../display/states";
import { When } from "../../display/When";
import { formatDuration } from "../../format/time";
import { RepairLink } from "../links";
import { LIVE_MS } from "../queries";
import { REASON_NAMES, titleOf, type Repair } from "./repair";
import { RepairBadge } from "./RepairBadge";

const COLUMNS: Column<Repair>[] = [
  {
    header: "Repair",
    cell: (repair) => (
      <TwoLines under={sentence(repair.summary)}>
        <RepairLink id={repair.id} name={titleOf(repair)} />
      </TwoLines>
    ),
  },
  {
    header: "State",
    cell: (repair) => (
      <Group gap={6}>
        <RepairBadge repair={repair} />
        {repair.overdue && <StateBadge state="overdue" />}
      </Group>
    ),
  },
  { header: "Reason", cell: ({ reason }) => REASON_NAMES[reason] },
  { header: "Serial", cell: ({ serial }) => serial ?? "–" },
  { header: "Opened", cell: ({ opened_at }) => <When time={opened_at} /> },
];

const TOOK: Column<Repair> = {
  header: "Took",
  kind: "number",
  cell: ({ opened_at, closed_at }) =>
    closed_at ? formatDuration((Date.parse(closed_at) - Date.parse(opened_at)) / 1000) : "–",
};

interface Props {
  filter: { open?: boolean; node?: string; gpu?: string };
  empty: EmptyProps;
  pageSize?: number;
}

export function RepairTable({ filter, ...table }: Props) {
  return (
    <PagedTable
      {...table}
      label="Repairs"
      queryKey={["repairs", filter]}
      load={(page) =>
        call(
          operatorApi.GET("/operator/v1/repairs", {
            params: { query: { ...page, ...filter, newest_first: true } },
          }),
        )
      }
      refreshMs={LIVE_MS}
      columns={[...COLUMNS, !filter.open && TOOK]}
      rowKey={({ id }) => id}
    />
  );
}
