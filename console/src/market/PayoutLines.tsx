// The lines of a payout statement, for its supplier and for staff.
import type { Tenant } from "../api/clients";
import { DataTable, TwoLines } from "../display/DataTable";
import { Panel } from "../display/Panel";
import { formatMoney } from "../format/money";
import { formatUnits, humanise } from "../format/quantity";
import { takingColumns } from "./takings";

export function PayoutLines({
  payout: { lines, node_names, currency },
}: {
  payout: Tenant<"Payout">;
}) {
  return (
    <Panel flush title="Lines">
      <DataTable<Tenant<"PayoutLine">>
        label="Lines"
        rows={lines}
        rowsAtATime={100}
        rowKey={({ listing, kind, take_rate }) => `${listing} ${kind} ${take_rate}`}
        empty={{ title: "No lines" }}
        columns={[
          { header: "Node", cell: ({ listing }) => node_names[listing] ?? listing },
          {
            header: "For",
            cell: ({ kind, gpu_hours }) => (
              <TwoLines under={gpu_hours !== "0" && formatUnits(gpu_hours, "GPU-hour")}>
                {humanise(kind)}
              </TwoLines>
            ),
          },
          ...takingColumns((amount) => formatMoney(amount, currency)),
        ]}
      />
    </Panel>
  );
}
