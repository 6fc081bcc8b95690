// The backups whose volumes have been deleted. Nothing, while there are none.
import { Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { useVolumes } from "../queries";
import { useCopies } from "./copies";
import { CopyTable } from "./CopyTable";

const TITLE = "Backups of deleted volumes";

export function OrphanedBackups() {
  const volumes = useVolumes();
  const backups = useCopies({ kind: "backup" });
  const kept = volumes.data?.filter(({ state }) => state !== "wiping").map(({ id }) => id);
  const orphans = (kept && backups.data?.filter(({ volume }) => !kept.includes(volume))) ?? [];
  const failed = [volumes, backups].find(({ data, error }) => error && !data);
  if (orphans.length === 0 && !failed) return null;
  return (
    <Panel flush title={TITLE} description="They are kept, and billed, until you delete them.">
      <Loaded<unknown> query={failed ?? backups}>
        {() => <CopyTable label={TITLE} copies={orphans} />}
      </Loaded>
    </Panel>
  );
}
