// What an order runs: a template or an OCI image for a pod, and a disk image for a machine.
import { Stack, Text, TextInput } from "@mantine/core";
import { Panel } from "../../display/Panel";
import type { ApiForm } from "../../forms/useApiForm";
import { VERBATIM } from "../../forms/verbatim";
import { useImages } from "../../images/image";
import { ImageSelect } from "../../images/ImageSelect";
import { UserDataField } from "../../images/UserDataField";
import type { Product } from "../../leases/products";
import { Choices } from "./Choices";
import { fieldsOf, OWN_IMAGE, type Draft, type Template } from "./order";

function ImageCard({ name, description }: Pick<Template, "name" | "description">) {
  return (
    <>
      <Text fw={600}>{name}</Text>
      <Text size="xs" c="dimmed" mt={2}>
        {description}
      </Text>
    </>
  );
}

const OWN_CARD = <ImageCard name="Any image" description="From a public or a private registry." />;

interface Props {
  form: ApiForm<Draft>;
  templates: Template[];
}

function PodImagePanel({ form, templates }: Props) {
  return (
    <Panel title="Image">
      <Stack>
        <Choices
          label="Template"
          value={form.values.template}
          onChange={(id) => form.setValues(fieldsOf(templates.find((one) => one.id === id)))}
          choices={[
            ...templates.map((one) => ({ value: one.id, card: <ImageCard {...one} /> })),
            { value: OWN_IMAGE, card: OWN_CARD },
          ]}
        />
        {form.values.template === OWN_IMAGE && (
          <TextInput
            label="Image name"
            description="With no registry in the name, it comes from Docker Hub."
            placeholder="nvidia/cuda:12.8.0-runtime-ubuntu24.04"
            {...VERBATIM}
            {...form.getInputProps("image")}
          />
        )}
      </Stack>
    </Panel>
  );
}

function MachineImagePanel({ form }: { form: ApiForm<Draft> }) {
  return (
    <Panel title="Image">
      <Stack>
        <ImageSelect
          description="The GPU driver is the image’s, or yours to install. Add your own on the Images page."
          {...form.getInputProps("disk_image")}
        />
        <UserDataField
          description="Optional: up to 64 KiB for cloud-init, at the first boot. It is stored encrypted."
          {...form.getInputProps("user_data")}
          // It can stand in for a key.
          onInput={() => form.clearFieldError("ssh_public_key")}
        />
      </Stack>
    </Panel>
  );
}

export function ImagePanel({ form, templates, product }: Props & { product: Product }) {
  if (product !== "pod") return <MachineImagePanel form={form} />;
  return <PodImagePanel form={form} templates={templates} />;
}

/** Empty until one is chosen. */
export function useImageName(draft: Draft, product: Product, templates: Template[]): string {
  const disks = useImages(product !== "pod").data;
  return product === "pod"
    ? (templates.find(({ id }) => id === draft.template)?.image ?? draft.image)
    : (disks?.find(({ id }) => id === draft.disk_image)?.name ?? "");
}
