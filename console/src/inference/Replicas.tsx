// A deployment's replicas, each of which is a lease.
import { Boxes } from "lucide-react";
import { StateBadge } from "../display/badges";
import { Mono } from "../display/Copy";
import { DataTable, TwoLines } from "../display/DataTable";
import { NameLink } from "../display/NameLink";
import { Panel } from "../display/Panel";
import { When } from "../display/When";
import { describeReplicas, type Model } from "./model";

const COLOURS = { starting: "blue", ready: "green", draining: "yellow" };

export function Replicas({ model }: { model: Model }) {
  return (
    <Panel flush title="Replicas" description={describeReplicas(model)}>
      <DataTable
        label="Replicas"
        rows={model.replicas}
        rowKey={({ lease }) => lease}
        empty={{
          icon: Boxes,
          title: "No replicas",
          text:
            model.wanted_replicas === 0
              ? "It holds no GPUs while it is idle. The next request starts a replica."
              : model.failure
                ? "The last one failed. Another will be tried."
                : "One is about to be ordered.",
        }}
        columns={[
          {
            header: "Lease",
            cell: ({ lease, interruptible }) => (
              <TwoLines under={interruptible && "Interruptible"}>
                <NameLink list="leases" id={lease} />
              </TwoLines>
            ),
          },
          {
            header: "State",
            cell: ({ state }) => <StateBadge state={state} color={COLOURS[state]} />,
          },
          { header: "Since", cell: ({ since }) => <When time={since} /> },
          {
            header: "Version",
            cell: ({ version, revision }) => (
              <TwoLines under={revision !== model.revision && "To be replaced"}>
                <Mono>{version}</Mono>
              </TwoLines>
            ),
          },
        ]}
      />
    </Panel>
  );
}
