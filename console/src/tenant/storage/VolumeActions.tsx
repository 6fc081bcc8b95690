// Growing and deleting a volume.
import { Expand, Trash2 } from "lucide-react";
import { call, tenantApi } from "../../api/clients";
import { formatBytes } from "../../format/quantity";
import { ConfirmButton } from "../../forms/ConfirmButton";
import { FormButton } from "../../forms/FormButton";
import { bytesOf, size, SizeInput, typedSize } from "../../forms/SizeInput";
import type { Volume } from "../../storage/volume";
import { useMayRunIn } from "../organisation/access";

export function VolumeActions({ volume }: { volume: Volume }) {
  const { id, name, state } = volume;
  const params = { path: { id } };
  if (!useMayRunIn()(volume.project) || state === "wiping" || state === "wiped") return null;
  return (
    <>
      {(state === "ready" || state === "unplaced") && (
        <FormButton
          variant="default"
          leftSection={<Expand size={16} />}
          label="Grow"
          title={`Grow ${name}`}
          submitLabel="Grow"
          done={() => "The new size is saved."}
          form={{
            initialValues: { size_bytes: typedSize(volume.size_bytes) },
            validate: { size_bytes: size },
            submit: ({ size_bytes }) =>
              call(
                tenantApi.PATCH("/v1/volumes/{id}", {
                  params,
                  body: { size_bytes: bytesOf(size_bytes) },
                }),
              ),
          }}
        >
          {(form) => (
            <SizeInput
              data-autofocus
              label="New size"
              description={`It has ${formatBytes(volume.size_bytes)} now. A volume never shrinks.`}
              {...form.getInputProps("size_bytes")}
            />
          )}
        </FormButton>
      )}
      <ConfirmButton
        danger
        variant="light"
        leftSection={<Trash2 size={16} />}
        label="Delete volume"
        title={`Delete ${name}?`}
        action={() => call(tenantApi.DELETE("/v1/volumes/{id}", { params }))}
      >
        Its files and its snapshots are wiped. This cannot be undone.
        {volume.class === "block" && " Any backups are kept, and billed, until you delete them."}
      </ConfirmButton>
    </>
  );
}
