// What the organisation has reserved, and what could be ordered now.
import { Store } from "lucide-react";
import { CalendarView } from "../calendar/CalendarView";
import { DataTable, TwoLines } from "../display/DataTable";
import { Panel } from "../display/Panel";
import { Loaded } from "../display/states";
import { formatNumber, plural } from "../format/quantity";
import { Page } from "../shell/Page";
import { LaunchButton } from "./launch/LaunchButton";
import { useAvailability } from "./queries";

export default function CalendarPage() {
  const availability = useAvailability();
  return (
    <Page
      title="Calendar"
      description="Your reservations and terms, and the maintenance that meets them."
      actions={<LaunchButton />}
    >
      <CalendarView side="tenant" />
      <Panel
        flush
        title="Available now"
        description="Short-stay GPUs are idle until a reservation, so they go only to leases that end before it or can be interrupted."
      >
        <Loaded query={availability}>
          {({ items }) => (
            <DataTable
              label="Availability"
              rows={items}
              rowKey={({ offer, region }) => `${offer} ${region}`}
              empty={{ icon: Store, title: "Nothing is on sale yet" }}
              columns={[
                {
                  header: "Offer",
                  cell: ({ offer, nodes, node_size }) => (
                    <TwoLines
                      under={`${plural(nodes, "node")} of up to ${plural(node_size, "GPU")}`}
                    >
                      {offer}
                    </TwoLines>
                  ),
                },
                { header: "Region", cell: ({ region }) => region },
                ...(
                  [
                    ["Free GPUs", "free_gpus"],
                    ["Short-stay GPUs", "gap_gpus"],
                    ["Most on one node", "largest"],
                    ["Whole nodes", "whole_nodes"],
                    ["In one block", "whole_nodes_in_one_block"],
                    ["Orders waiting", "waiting_orders"],
                  ] as const
                ).map(([header, count]) => ({
                  header,
                  kind: "number" as const,
                  cell: (row: (typeof items)[number]) => formatNumber(row[count]),
                })),
              ]}
            />
          )}
        </Loaded>
      </Panel>
    </Page>
  );
}
