// The maintenance windows and drains that are not over: the fleet's, or one node's.
import { useQuery } from "@tanstack/react-query";
import { Wrench } from "lucide-react";
import { useCan } from "../../accounts/session";
import { call, everyPage, operatorApi, type Operator } from "../../api/clients";
import { StateBadge } from "../../display/badges";
import { DataTable, TwoLines } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { useNow } from "../../display/When";
import { formatTime } from "../../format/time";
import { ConfirmButton } from "../../forms/ConfirmButton";
import { ROW_BUTTON } from "../../forms/DialogButton";
import { NodeLink } from "../links";
import { LIVE_MS } from "../queries";
import { counted } from "./columns";
import { PlanMaintenance } from "./PlanMaintenance";

type Window = Operator<"Maintenance">;

function Cancel({ window, hasBegun }: { window: Window; hasBegun: boolean }) {
  const { id, node_name, ends_at, reason } = window;
  const [verb, noun] = [hasBegun ? "End" : "Cancel", ends_at ? "window" : "drain"];
  return (
    <ConfirmButton
      {...ROW_BUTTON}
      danger
      label={verb}
      aria-label={`${verb} the ${noun} on ${node_name}: ${reason}`}
      title={`${verb} the ${noun} on ${node_name}?`}
      confirmLabel={`${verb} ${noun}`}
      done={`The ${noun} on ${node_name} was ${hasBegun ? "ended" : "cancelled"}.`}
      action={() =>
        call(operatorApi.DELETE("/operator/v1/maintenance/{id}", { params: { path: { id } } }))
      }
    >
      {hasBegun ? "It is over at once." : "No lease will be stopped for it."}
      {!ends_at && " The node stays cordoned until you uncordon it."}
    </ConfirmButton>
  );
}

export function Maintenance({ node }: { node?: Operator<"Node"> }) {
  const mayChange = useCan()("serve_customers");
  const now = useNow(LIVE_MS);
  const hasBegun = ({ starts_at }: Window) => Date.parse(starts_at) <= now;
  const windows = useQuery({
    queryKey: ["maintenance"],
    queryFn: () =>
      everyPage((query) =>
        call(operatorApi.GET("/operator/v1/maintenance", { params: { query } })),
      ),
    refetchInterval: 6 * LIVE_MS,
  });
  return (
    <Panel
      flush
      title="Maintenance"
      description="A node’s leases are stopped when its window begins, and keep their disks."
      actions={mayChange && <PlanMaintenance node={node} />}
    >
      <Loaded query={windows} rows={2}>
        {(all) => (
          <DataTable
            label="Maintenance"
            rows={all
              .filter((window) => !node || window.node === node.id)
              .sort((a, b) => Date.parse(a.starts_at) - Date.parse(b.starts_at))}
            rowsAtATime={50}
            rowKey={({ id }) => id}
            empty={{ icon: Wrench, title: "No maintenance is planned" }}
            columns={[
              { header: "Reason", cell: ({ reason }) => <TwoLines>{reason}</TwoLines> },
              !node && {
                header: "Node",
                cell: ({ node, node_name }) => <NodeLink id={node} name={node_name} />,
              },
              {
                header: "State",
                cell: (window) =>
                  hasBegun(window) ? (
                    <StateBadge state="under_way" color="yellow" />
                  ) : (
                    <StateBadge state={window.ends_at ? "planned" : "draining"} color="blue" />
                  ),
              },
              { header: "Starts", cell: ({ starts_at }) => formatTime(starts_at) },
              {
                header: "Ends",
                cell: ({ ends_at }) => (ends_at ? formatTime(ends_at) : "When uncordoned"),
              },
              counted("Leases affected", "leases"),
              mayChange && {
                header: "Actions",
                kind: "actions",
                cell: (window) => <Cancel window={window} hasBegun={hasBegun(window)} />,
              },
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}
