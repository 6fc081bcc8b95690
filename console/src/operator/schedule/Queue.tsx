// The orders that are waiting for room.
import { ListOrdered } from "lucide-react";
import { TERM_NAMES } from "../../billing/terms";
import { DataTable, TwoLines } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { When } from "../../display/When";
import { formatGpus } from "../../format/quantity";
import { hourlyCost, type Lease } from "../../leases/lease";
import { CustomerLink, LeaseLink } from "../links";
import { useOverview } from "../queries";
import { useLeasesIn } from "./leases";

function inTurn(a: Lease, b: Lease): number {
  return (
    a.gpu_model.localeCompare(b.gpu_model) || (a.queue?.position ?? 0) - (b.queue?.position ?? 0)
  );
}

export function Queue() {
  const queued = useLeasesIn("queued", useOverview().data?.queued_orders);
  return (
    <Panel flush title="Queue" description="Each GPU model has a queue of its own.">
      <Loaded query={queued}>
        {(leases) => (
          <DataTable
            label="Queue"
            rows={[...leases].sort(inTurn)}
            rowsAtATime={50}
            rowKey={({ id }) => id}
            empty={{
              icon: ListOrdered,
              title: "No orders are waiting",
              text: "An order that finds no room waits here, if its customer asks it to.",
            }}
            columns={[
              {
                header: "Lease",
                cell: ({ id, name, offer }) => (
                  <TwoLines under={offer}>
                    <LeaseLink id={id} name={name} />
                  </TwoLines>
                ),
              },
              { header: "Position", cell: ({ queue }) => queue?.position },
              {
                header: "Customer",
                cell: ({ org, organisation }) => <CustomerLink id={org} name={organisation} />,
              },
              {
                header: "GPUs",
                cell: ({ gpu_count, gpu_model, offer, nodes }) => (
                  <TwoLines under={nodes > 1 && `On each of ${nodes} nodes`}>
                    {formatGpus(gpu_count)} × {gpu_model || offer}
                  </TwoLines>
                ),
              },
              {
                header: "Per hour",
                kind: "number",
                cell: (lease) => (
                  <TwoLines under={TERM_NAMES[lease.term]}>{hourlyCost(lease)}</TwoLines>
                ),
              },
              {
                header: "Ordered",
                kind: "number",
                cell: ({ created_at }) => <When time={created_at} />,
              },
              {
                header: "Gives up",
                kind: "number",
                cell: ({ queue }) => queue && <When time={queue.until} />,
              },
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}
