// A customer's usage in a month, by day, by charge and by lease.
import { useQuery } from "@tanstack/react-query";
import { ChartColumn } from "lucide-react";
import { call, operatorApi } from "../../api/clients";
import { UsageChart } from "../../billing/UsageChart";
import { UsageLines } from "../../billing/UsageLines";
import { DataTable, TwoLines } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { Empty, Loaded } from "../../display/states";
import { compare } from "../../format/decimal";
import { formatMoney } from "../../format/money";
import { formatGpus } from "../../format/quantity";
import { formatDuration } from "../../format/time";
import { useMonth } from "../controls/months";
import { LeaseLink } from "../links";
import type { Customer } from "./customer";

export function Usage({ customer: { id: org } }: { customer: Customer }) {
  const { period, picker } = useMonth();
  const query = useQuery({
    queryKey: ["usage", org, period],
    queryFn: () =>
      call(
        operatorApi.GET("/operator/v1/organisations/{org}/usage", {
          params: { path: { org }, query: period },
        }),
      ),
  });
  const usage = query.data;
  const leases = usage?.leases.toSorted((a, b) => compare(b.amount, a.amount)) ?? [];
  const empty = { icon: ChartColumn, title: "No usage in this month" };
  return (
    <>
      <Panel
        title="Usage by day"
        description={
          usage && `${formatMoney(usage.amount, usage.currency)} in all. Days are in UTC.`
        }
        actions={picker}
      >
        <Loaded query={query}>
          {(usage) => (usage.days.length > 0 ? <UsageChart usage={usage} /> : <Empty {...empty} />)}
        </Loaded>
      </Panel>
      {usage && usage.lines.length > 0 && (
        <Panel flush title="Charges" description="As an invoice would list them.">
          <UsageLines usage={usage} />
        </Panel>
      )}
      {usage && leases.length > 0 && (
        <Panel flush title="Usage by lease">
          <DataTable
            label="Usage by lease"
            rows={leases}
            rowsAtATime={50}
            rowKey={({ lease }) => lease}
            empty={empty}
            columns={[
              {
                header: "Lease",
                cell: ({ lease, name }) => (
                  <TwoLines>
                    <LeaseLink id={lease} name={name} />
                  </TwoLines>
                ),
              },
              {
                header: "Project",
                cell: (row) => usage.projects.find(({ project }) => project === row.project)?.name,
              },
              {
                header: "GPUs",
                cell: ({ gpu_count, offer }) => `${formatGpus(gpu_count)} × ${offer}`,
              },
              {
                header: "Billed time",
                kind: "number",
                cell: ({ seconds }) => formatDuration(seconds),
              },
              {
                header: "Amount",
                kind: "number",
                cell: ({ amount }) => formatMoney(amount, usage.currency),
              },
            ]}
          />
        </Panel>
      )}
    </>
  );
}
