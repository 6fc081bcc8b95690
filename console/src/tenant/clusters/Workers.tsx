// A cluster's workers, each of which is a lease.
import { Server } from "lucide-react";
import { call, tenantApi, type Tenant } from "../../api/clients";
import { sentence } from "../../api/problem";
import type { Cluster } from "../../clusters/ClusterTable";
import { StateBadge } from "../../display/badges";
import { DataTable, TwoLines } from "../../display/DataTable";
import { actionsColumn } from "../../display/owned";
import { Panel } from "../../display/Panel";
import { TextLink } from "../../display/TextLink";
import { ConfirmButton } from "../../forms/ConfirmButton";
import { ROW_BUTTON } from "../../forms/DialogButton";

type Worker = Tenant<"ClusterWorker">;

function Drop({ id, worker, replace }: { id: string; worker: string; replace: boolean }) {
  const label = replace ? "Replace" : "Drop";
  return (
    <ConfirmButton
      {...ROW_BUTTON}
      danger={!replace}
      label={label}
      aria-label={`${label} ${worker}`}
      title={`${label} ${worker}?`}
      done="The worker is being drained."
      action={() =>
        call(
          tenantApi.POST("/v1/clusters/{id}/drop", {
            params: { path: { id } },
            body: { worker, replace },
          }),
        )
      }
    >
      It is drained and terminated, and its disk is wiped.{" "}
      {replace ? "Another is then ordered." : "Its pool becomes one smaller."}
    </ConfirmButton>
  );
}

export function Workers({
  cluster: { id, workers },
  mayChange,
}: {
  cluster: Cluster;
  mayChange: boolean;
}) {
  const actions = ({ name, state }: Worker) =>
    state !== "draining" && (
      <>
        <Drop id={id} worker={name} replace />
        <Drop id={id} worker={name} replace={false} />
      </>
    );
  return (
    <Panel flush title="Workers">
      <DataTable<Worker>
        label="Workers"
        rows={workers}
        rowKey={({ lease }) => lease}
        empty={{ icon: Server, title: "No workers" }}
        columns={[
          {
            header: "Worker",
            cell: ({ lease, name, address }) => (
              <TwoLines under={address}>
                <TextLink href={`/leases/${lease}`}>{name}</TextLink>
              </TwoLines>
            ),
          },
          {
            header: "State",
            cell: ({ state, detail }) => (
              <TwoLines under={detail && sentence(detail)}>
                <StateBadge state={state} />
              </TwoLines>
            ),
          },
          { header: "Version", cell: ({ version }) => version ?? "Not joined" },
          actionsColumn(mayChange && actions),
        ]}
      />
    </Panel>
  );
}
