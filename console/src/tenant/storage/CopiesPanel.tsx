// A volume's snapshots and backups, and the making of one now.
import { Button } from "@mantine/core";
import { call, tenantApi } from "../../api/clients";
import { Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { useAction } from "../../forms/useAction";
import { hasBackupStore, useStorageClasses } from "../../storage/classes";
import type { Volume } from "../../storage/volume";
import { useMayRunIn } from "../organisation/access";
import { useCopies } from "./copies";
import { CopyTable } from "./CopyTable";

function MakeCopy({ id, of, label }: { id: string; of: "snapshots" | "backups"; label: string }) {
  const { run, busy } = useAction(
    () => call(tenantApi.POST(`/v1/volumes/{id}/${of}`, { params: { path: { id } } })),
    "The copy is being made.",
  );
  return (
    <Button variant="default" size="xs" aria-busy={busy} onClick={() => busy || run()}>
      {label}
    </Button>
  );
}

export function CopiesPanel({ volume, volume: { id } }: { volume: Volume }) {
  const mayCopy = useMayRunIn()(volume.project) && volume.state === "ready";
  const backsUp = hasBackupStore(useStorageClasses().data ?? []) && volume.class === "block";
  return (
    <Panel
      flush
      title={backsUp ? "Snapshots and backups" : "Snapshots"}
      description={`A snapshot lies beside the volume, and goes with it.${backsUp ? " A backup is kept elsewhere." : ""}`}
      actions={
        mayCopy && (
          <>
            <MakeCopy id={id} of="snapshots" label="Take snapshot" />
            {backsUp && <MakeCopy id={id} of="backups" label="Back up now" />}
          </>
        )
      }
    >
      <Loaded query={useCopies({ volume: id })}>
        {(copies) => <CopyTable label="Copies" copies={copies} volume={volume} />}
      </Loaded>
    </Panel>
  );
}
