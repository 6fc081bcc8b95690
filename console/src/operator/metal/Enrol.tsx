// Takes a server over by its BMC, which erases it.
import { Checkbox, SimpleGrid, TextInput } from "@mantine/core";
import { Plus } from "lucide-react";
import { useLocation } from "wouter";
import { PasswordField } from "../../accounts/fields";
import { call, operatorApi } from "../../api/clients";
import { FormButton } from "../../forms/FormButton";
import { orNull } from "../../forms/rules";
import { required } from "../../forms/useApiForm";
import { draftOf, SETTINGS_RULES, settingsOf } from "./settings";
import { SettingsFields } from "./SettingsFields";

export function Enrol() {
  const [, navigate] = useLocation();
  return (
    <FormButton
      label="Enrol a server"
      title="Enrol a server"
      submitLabel="Enrol and erase"
      leftSection={<Plus size={16} />}
      dialogSize="lg"
      danger
      color={undefined}
      form={{
        initialValues: {
          name: "",
          region: "",
          settings: draftOf(),
          bmc_password: "",
          erase: false,
        },
        validate: {
          name: required("Enter a name."),
          settings: SETTINGS_RULES,
          bmc_password: required("Enter its password."),
          erase: (agreed) => (agreed ? null : "A server cannot be enrolled without this."),
        },
        fieldFor: { name_taken: "name" },
        submit: (draft) =>
          call(
            operatorApi.POST("/operator/v1/metal", {
              body: {
                ...draft,
                name: draft.name.trim(),
                region: orNull(draft.region),
                settings: settingsOf(draft),
              },
            }),
          ),
        onDone: ({ id }) => navigate(`/metal/${id}`),
      }}
      done={({ name }) => `${name} is enrolled.`}
    >
      {(form) => (
        <>
          <SimpleGrid cols={{ base: 1, xs: 2 }}>
            <TextInput
              label="Name"
              description="A new one, or that of a node with no leases."
              autoComplete="off"
              autoCapitalize="none"
              data-autofocus
              {...form.getInputProps("name")}
            />
            <TextInput label="Region" placeholder="default" {...form.getInputProps("region")} />
          </SimpleGrid>
          <SettingsFields
            form={form}
            password={
              <PasswordField
                label="BMC password"
                description="It is replaced with a random one."
                autoComplete="new-password"
                {...form.getInputProps("bmc_password")}
              />
            }
          />
          <Checkbox
            color="red"
            label="Erase every drive of this server"
            description="It begins at once, and everything on them is lost for good."
            {...form.getInputProps("erase", { type: "checkbox" })}
          />
        </>
      )}
    </FormButton>
  );
}
