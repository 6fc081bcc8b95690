// The organisation's volumes, and the making of an empty one.
import { NativeSelect } from "@mantine/core";
import { Plus } from "lucide-react";
import { useCan } from "../../accounts/session";
import { call, tenantApi } from "../../api/clients";
import { usePriceOf } from "../../billing/services";
import { Panel } from "../../display/Panel";
import { FormButton } from "../../forms/FormButton";
import { bytesOf, size, SizeInput } from "../../forms/SizeInput";
import { hasClass, STORAGE_CLASSES, useStorageClasses } from "../../storage/classes";
import type { Volume } from "../../storage/volume";
import { VolumeTable } from "../../storage/VolumeTable";
import { named, NameField } from "../NameField";
import { ANY_PLACE, PlaceFields, usePlaces } from "../organisation/place";

type Kind = Volume["class"];

const KINDS: Kind[] = ["block", "shared"];

function NewVolume({ first, available }: { first: Kind; available: Kind[] }) {
  const { projectOf, regionOf } = usePlaces();
  const priceOf = usePriceOf();
  function describePrice(kind: Kind): string {
    const price = priceOf(kind === "block" ? "block_volumes" : "shared_files");
    return `It can grow later, but not shrink.${price ? ` ${price}.` : ""}`;
  }
  return (
    <FormButton
      leftSection={<Plus size={16} />}
      label="New volume"
      title="New volume"
      submitLabel="Create volume"
      done={() => "Volume created."}
      form={{
        initialValues: { name: "", class: first, size_bytes: "10", ...ANY_PLACE },
        validate: { name: named, size_bytes: size },
        submit: (draft) =>
          call(
            tenantApi.POST("/v1/volumes", {
              body: {
                name: draft.name.trim(),
                class: draft.class,
                size_bytes: bytesOf(draft.size_bytes),
                project: projectOf(draft),
                region: regionOf(draft),
              },
            }),
          ),
      }}
    >
      {(form) => (
        <>
          <NameField placeholder="checkpoints" {...form.getInputProps("name")} />
          <NativeSelect
            label="Class"
            description={STORAGE_CLASSES[form.values.class].purpose}
            data={KINDS.map((kind) => ({
              value: kind,
              label:
                STORAGE_CLASSES[kind].name +
                (available.includes(kind) ? "" : " (not available here)"),
              disabled: !available.includes(kind),
            }))}
            {...form.getInputProps("class")}
          />
          <SizeInput
            label="Size"
            description={describePrice(form.values.class)}
            {...form.getInputProps("size_bytes")}
          />
          <PlaceFields form={form} />
        </>
      )}
    </FormButton>
  );
}

export function Volumes() {
  const mayMake = useCan()("run_leases");
  const classes = useStorageClasses();
  const available = KINDS.filter((kind) => hasClass(classes.data ?? [], kind));
  const [first] = available;
  return (
    <Panel
      flush
      title="Volumes"
      description={
        classes.data && !first
          ? "This cloud has no nodes that keep volumes. Ask the operator."
          : "Choose one when you launch. A block volume is unplaced, and free, until its first lease starts."
      }
      actions={mayMake && first && <NewVolume first={first} available={available} />}
    >
      <VolumeTable />
    </Panel>
  );
}
