// Goes on with a metal node after trouble, with any of its settings changed.
import { Checkbox, Text } from "@mantine/core";
import { PasswordField } from "../../accounts/fields";
import { call, operatorApi } from "../../api/clients";
import { Fold } from "../../forms/Fold";
import { FormButton } from "../../forms/FormButton";
import { pathOf, type MetalNode } from "./metal";
import { draftOf, SETTINGS_RULES, settingsOf } from "./settings";
import { SettingsFields } from "./SettingsFields";

export function Retry({ node, node: { name } }: { node: MetalNode }) {
  const keepsDrives = !["inspecting", "erasing", "restoring", "ready"].includes(node.stage);
  return (
    <FormButton
      variant={node.trouble ? undefined : "default"}
      label="Retry"
      title={`Go on with ${name}`}
      submitLabel={keepsDrives ? "Retry" : "Erase and retry"}
      dialogSize="lg"
      form={{
        initialValues: {
          settings: draftOf(node.settings),
          bmc_password: "",
          accept_hardware: false,
        },
        validate: { settings: SETTINGS_RULES },
        submit: (draft) =>
          call(
            operatorApi.POST("/operator/v1/metal/{id}/retry", {
              ...pathOf(node),
              body: {
                settings: settingsOf(draft),
                bmc_password: draft.bmc_password || null,
                accept_hardware: draft.accept_hardware,
              },
            }),
          ),
      }}
      done={() => `${name} is being tried again.`}
    >
      {(form) => (
        <>
          <Text>
            {keepsDrives
              ? "It is in use, so it goes on from where it is."
              : "Nobody is using it, so it is erased and checked again."}
          </Text>
          <PasswordField
            label="BMC password"
            description="Optional: the one that the BMC now has, if somebody has changed it."
            autoComplete="new-password"
            {...form.getInputProps("bmc_password")}
          />
          <Checkbox
            label="Accept its hardware"
            description="Takes the parts, firmware and settings that it now has as its own."
            {...form.getInputProps("accept_hardware", { type: "checkbox" })}
          />
          <Fold title="Settings" hint="Its BMC and cabling">
            <SettingsFields form={form} />
          </Fold>
        </>
      )}
    </FormButton>
  );
}
