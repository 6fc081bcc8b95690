// The time that staff have logged for each customer.
import { Progress } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Timer } from "lucide-react";
import { call, operatorApi } from "../../api/clients";
import { DataTable, TwoLines } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { plural } from "../../format/quantity";
import { Page } from "../../shell/Page";
import { useMonth } from "../controls/months";
import { CustomerLink } from "../links";
import { formatMinutes } from "./minutes";

export default function TimePage() {
  const { period, picker } = useMonth();
  const query = useQuery({
    queryKey: ["support-time", period],
    queryFn: () =>
      call(operatorApi.GET("/operator/v1/support-time", { params: { query: period } })),
  });
  const rows = query.data?.customers ?? [];
  const total = rows.reduce((sum, { minutes }) => sum + minutes, 0);
  return (
    <Page
      title="Time spent"
      description="What supporting each customer costs you."
      actions={picker}
    >
      <Panel
        flush
        title={
          rows.length > 0
            ? `${formatMinutes(total)} on ${plural(rows.length, "customer")}`
            : undefined
        }
      >
        <Loaded query={query}>
          {() => (
            <DataTable
              label="Time by customer"
              rows={rows}
              rowsAtATime={50}
              rowKey={({ org }) => org}
              empty={{
                icon: Timer,
                title: "No time was logged in this month",
                text: "Staff log it on each ticket.",
              }}
              columns={[
                {
                  header: "Customer",
                  cell: ({ org, organisation }) => (
                    <TwoLines>
                      <CustomerLink id={org} name={organisation} />
                    </TwoLines>
                  ),
                },
                {
                  header: "Share",
                  cell: ({ minutes }) => (
                    <Progress
                      aria-label="Share of all time"
                      miw={140}
                      value={Math.max(0, Math.round((100 * minutes) / Math.max(total, 1)))}
                    />
                  ),
                },
                { header: "Tickets", kind: "number", cell: ({ tickets }) => tickets },
                { header: "Time", kind: "number", cell: ({ minutes }) => formatMinutes(minutes) },
              ]}
            />
          )}
        </Loaded>
      </Panel>
    </Page>
  );
}
