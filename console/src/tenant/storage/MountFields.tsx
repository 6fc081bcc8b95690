// Chooses a lease's volumes from those of its project, and where the pod has each.
import { Checkbox, NativeSelect, Text, TextInput } from "@mantine/core";
import { Loaded } from "../../display/states";
import { TextLink } from "../../display/TextLink";
import { formatBytes } from "../../format/quantity";
import { RowList, type ListForm } from "../../forms/RowList";
import { VERBATIM } from "../../forms/verbatim";
import { isPastUse, type Volume } from "../../storage/volume";
import { useVolumes } from "../queries";
import { MOST_MOUNTS, USUAL_PATH, type MountDraft } from "./mounts";

interface Props {
  form: ListForm;
  project: string;
  /** The lease that is being changed, if it exists already. */
  lease?: string;
  mounts: MountDraft[];
  onChange: (mounts: MountDraft[]) => void;
}

export function MountFields({ form, project, lease, mounts, onChange }: Props) {
  const holderOf = (volume: Volume) =>
    volume.class === "block" ? volume.leases.find((user) => user.lease !== lease) : undefined;
  const isChosen = ({ name }: Volume) => mounts.some(({ volume }) => volume === name);

  function optionOf(volume: Volume) {
    const holder = holderOf(volume);
    const note = holder
      ? `attached to ${holder.name}`
      : `${volume.class}, ${formatBytes(volume.size_bytes)}`;
    return {
      value: volume.name,
      label: `${volume.name} (${note})`,
      disabled: holder !== undefined,
    };
  }

  function nextOf(volumes: Volume[]): MountDraft | undefined {
    const free = volumes.find((volume) => !isChosen(volume) && !holderOf(volume));
    if (!free || mounts.length >= MOST_MOUNTS) return undefined;
    const taken = mounts.some(({ path }) => path === USUAL_PATH);
    return { volume: free.name, path: taken ? `/mnt/${free.name}` : USUAL_PATH, read_only: false };
  }

  return (
    <Loaded query={useVolumes()} rows={1}>
      {(all) => {
        const volumes = all.filter(
          (volume) => volume.project === project && (!isPastUse(volume) || isChosen(volume)),
        );
        if (volumes.length === 0 && mounts.length === 0) {
          return (
            <Text c="dimmed">
              A volume keeps files after the lease has ended. This project has none; make one under{" "}
              <TextLink inline href="/storage">
                Storage
              </TextLink>
              .
            </Text>
          );
        }
        return (
          <>
            <RowList
              form={form}
              path="volumes"
              noun="volume"
              rows={mounts}
              onChange={onChange}
              next={nextOf(volumes)}
            >
              {(mount, change) => (
                <>
                  <NativeSelect
                    label="Volume"
                    flex="1 1 12rem"
                    data={volumes.map(optionOf)}
                    value={mount.volume}
                    onChange={({ target }) => change({ volume: target.value })}
                  />
                  <TextInput
                    label="Path"
                    flex="1 1 9rem"
                    placeholder={USUAL_PATH}
                    {...VERBATIM}
                    value={mount.path}
                    onChange={({ target }) => change({ path: target.value })}
                  />
                  <Checkbox
                    label="Read-only"
                    py={8}
                    style={{ alignSelf: "flex-end" }}
                    checked={mount.read_only}
                    onChange={({ target }) => change({ read_only: target.checked })}
                  />
                </>
              )}
            </RowList>
            {mounts.length === 0 && !nextOf(volumes) && (
              <Text size="xs" c="dimmed">
                Each of this project’s volumes is attached to another lease.
              </Text>
            )}
          </>
        );
      }}
    </Loaded>
  );
}
