// The backups of a cluster's control plane.
import { Button } from "@mantine/core";
import { Archive } from "lucide-react";
import { call, tenantApi, type Tenant } from "../../api/clients";
import type { Cluster } from "../../clusters/ClusterTable";
import { DataTable } from "../../display/DataTable";
import { actionsColumn } from "../../display/owned";
import { Panel } from "../../display/Panel";
import { When } from "../../display/When";
import { ConfirmButton } from "../../forms/ConfirmButton";
import { ROW_BUTTON } from "../../forms/DialogButton";
import { useAction } from "../../forms/useAction";

type Backup = Tenant<"ClusterBackup">;

const REASONS = { scheduled: "On schedule", requested: "On request", upgrade: "Before an upgrade" };

export function Backups({ cluster, mayChange }: { cluster: Cluster; mayChange: boolean }) {
  const params = { path: { id: cluster.id } };
  const backUp = useAction(() => call(tenantApi.POST("/v1/clusters/{id}/backups", { params })));
  const restoreButton = ({ id }: Backup) => (
    <ConfirmButton
      {...ROW_BUTTON}
      danger
      label="Restore"
      title="Restore the control plane?"
      done="The control plane is being restored."
      action={() =>
        call(tenantApi.POST("/v1/clusters/{id}/restore", { params, body: { backup: id } }))
      }
    >
      Every change to the cluster’s objects since this backup is lost, and pods that were made since
      are ended.
    </ConfirmButton>
  );
  return (
    <Panel
      flush
      title="Backups"
      description="Of the cluster’s objects. They have nothing from the workers’ disks."
      actions={
        mayChange && (
          <Button
            variant="default"
            disabled={cluster.state !== "ready"}
            loading={backUp.busy || cluster.backup_pending}
            onClick={() => backUp.run()}
          >
            Back up now
          </Button>
        )
      }
    >
      <DataTable<Backup>
        label="Backups"
        rows={cluster.backups}
        rowKey={({ id }) => id}
        empty={{ icon: Archive, title: "No backups yet" }}
        columns={[
          { header: "Taken", cell: ({ created_at }) => <When time={created_at} /> },
          { header: "Why", cell: ({ reason }) => REASONS[reason] },
          { header: "Version", cell: ({ version }) => version },
          actionsColumn(mayChange && restoreButton),
        ]}
      />
    </Panel>
  );
}
