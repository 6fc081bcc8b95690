// Has the server fetch and check a disk image: a standard one, or any by its URL.
import { NativeSelect, SimpleGrid, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { call, sharedApi, type Tenant } from "../api/clients";
import { FormButton } from "../forms/FormButton";
import { orNull, type Rule } from "../forms/rules";
import { required, type ApiForm } from "../forms/useApiForm";
import { VERBATIM } from "../forms/verbatim";
import { FIRMWARE_NAMES, type Firmware } from "./image";

const BLANK = {
  standard: "",
  name: "",
  url: "",
  checksum: "",
  user: "",
  firmware: "uefi" as Firmware,
  family: "",
  description: "",
};

type Draft = typeof BLANK;

const ifOwn = (rule: Rule) => (text: string, draft: Draft) => (draft.standard ? null : rule(text));

function requestOf({ standard, name, checksum, firmware, ...typed }: Draft) {
  if (standard) return { name: name.trim(), standard };
  return {
    name: name.trim(),
    url: typed.url.trim(),
    [checksum.includes("://") ? "checksum_url" : "checksum"]: checksum.trim(),
    user: typed.user.trim(),
    firmware,
    family: orNull(typed.family),
    description: orNull(typed.description),
  } satisfies Partial<Tenant<"NewImage">>;
}

function OwnFields({ form }: { form: ApiForm<Draft> }) {
  const field = (name: keyof Draft) => ({ ...VERBATIM, ...form.getInputProps(name) });
  return (
    <>
      <TextInput
        label="URL"
        description="A qcow2 or raw disk for x86-64, with cloud-init, over HTTP or HTTPS."
        {...field("url")}
      />
      <TextInput
        label="Checksum"
        description="The file’s SHA-256 or SHA-512, or the URL of a list such as SHA256SUMS that names it."
        {...field("checksum")}
      />
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        <TextInput
          label="Default user"
          description="Who is given the SSH keys."
          placeholder="ubuntu"
          {...field("user")}
        />
        <NativeSelect
          label="Firmware"
          description="How a VM boots it."
          data={Object.entries(FIRMWARE_NAMES).map(([value, label]) => ({ value, label }))}
          {...form.getInputProps("firmware")}
        />
        <TextInput
          label="Family"
          description="Optional. An order that names a family gets its newest image."
          {...field("family")}
        />
        <TextInput
          label="Description"
          description="Optional. A line for those who choose."
          {...form.getInputProps("description")}
        />
      </SimpleGrid>
    </>
  );
}

function Fields({ form }: { form: ApiForm<Draft> }) {
  const standards = useQuery({
    queryKey: ["standard-images"],
    queryFn: async () => (await call(sharedApi.GET("/v1/standard-images"))).items,
  }).data;
  const { standard, name } = form.values;
  const url = standards?.find((each) => each.name === standard)?.url;
  return (
    <>
      <NativeSelect
        label="Source"
        description={url && `It is fetched from ${new URL(url).host}, with its checksum.`}
        data-autofocus
        data={[
          { value: "", label: "Any image, by its URL" },
          ...(standards ?? []).map((each) => ({
            value: each.name,
            label: each.description ?? each.name,
          })),
        ]}
        {...form.getInputProps("standard")}
        onChange={({ target: { value } }) =>
          form.setValues({ standard: value, name: name && name !== standard ? name : value })
        }
      />
      <TextInput
        label="Name"
        description="What orders call it. Lower-case letters, digits and hyphens."
        autoComplete="off"
        autoCapitalize="none"
        {...form.getInputProps("name")}
      />
      {!standard && <OwnFields form={form} />}
    </>
  );
}

export function AddImage() {
  return (
    <FormButton
      label="Add image"
      title="Add a disk image"
      submitLabel="Fetch and check"
      leftSection={<Plus size={16} />}
      dialogSize="lg"
      form={{
        initialValues: BLANK,
        validate: {
          name: required("Enter a name."),
          url: ifOwn(required("Enter a URL.")),
          checksum: ifOwn(required("Enter a checksum, or the URL of a list.")),
          user: ifOwn(required("Enter a user.")),
        },
        fieldFor: { checksum_url: "checksum" },
        submit: (draft) => call(sharedApi.POST("/v1/images", { body: requestOf(draft) })),
      }}
      done={({ name }) => `${name} is being fetched.`}
    >
      {(form) => <Fields form={form} />}
    </FormButton>
  );
}
