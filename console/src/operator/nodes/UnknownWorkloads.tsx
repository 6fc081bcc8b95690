// Pods on a node that no lease accounts for.
import { call, operatorApi, type Operator } from "../../api/clients";
import { Mono } from "../../display/Copy";
import { DataTable } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { ConfirmButton } from "../../forms/ConfirmButton";
import { ROW_BUTTON } from "../../forms/DialogButton";
import { useCan } from "../../accounts/session";

export function UnknownWorkloads({ node }: { node: Operator<"Node"> }) {
  const mayWipe = useCan()("administer_cloud");
  if (node.unknown_workloads.length === 0) return null;
  const wipe = (lease: string) =>
    call(
      operatorApi.DELETE("/operator/v1/nodes/{id}/workloads/{lease}", {
        params: { path: { id: node.id, lease } },
      }),
    );
  return (
    <Panel
      flush
      title="Unknown workloads"
      description="No live lease accounts for these pods. They are cut off from the network and not billed, but keep their GPUs until you wipe them."
    >
      <DataTable
        label="Unknown workloads"
        rows={node.unknown_workloads}
        rowKey={(lease) => lease}
        empty={{ title: "None" }}
        columns={[
          { header: "Pod", cell: (lease) => <Mono>{lease}</Mono> },
          mayWipe && {
            header: "Actions",
            kind: "actions",
            cell: (lease) => (
              <ConfirmButton
                {...ROW_BUTTON}
                danger
                label="Wipe"
                aria-label={`Wipe ${lease}`}
                title="Wipe this pod?"
                action={() => wipe(lease)}
                done="The node has been told to wipe it."
              >
                It may be a customer’s. Its disk is destroyed for good. To keep its files, first
                copy <Mono>{`pods/${lease}/disk.img`}</Mono> from the agent’s data folder.
              </ConfirmButton>
            ),
          },
        ]}
      />
    </Panel>
  );
}
