// Taking one of a node's GPUs off sale until it passes validation.
import { NativeSelect, Text, TextInput } from "@mantine/core";
import { useLocation } from "wouter";
import { useCan } from "../../accounts/session";
import { call, operatorApi, type Operator } from "../../api/clients";
import { FormButton } from "../../forms/FormButton";
import { required } from "../../forms/useApiForm";
import { PANEL_BUTTON } from "../controls/looks";
import { REMEDY_NAMES, type Remedy } from "./repair";

const REMEDIES: Remedy[] = ["none", "reset_gpu", "reboot_node", "inspect"];

export function SendForRepair({ node: { id, name, gpus } }: { node: Operator<"Node"> }) {
  const [, navigate] = useLocation();
  if (!useCan()("serve_customers") || gpus.length === 0) return null;
  const choices = gpus.map(({ facts, state }) => ({
    value: facts.uuid,
    label: `GPU ${facts.index}${facts.serial ? `, serial ${facts.serial}` : ""} (${state})`,
    disabled: state === "repair",
  }));
  return (
    <FormButton
      {...PANEL_BUTTON}
      label="Send a GPU for repair"
      title={`Send a GPU of ${name} for repair`}
      submitLabel="Send for repair"
      form={{
        initialValues: { gpu: "", note: "", action: "none" as Remedy },
        validate: { gpu: required("Choose a GPU."), note: required("Say what is wrong with it.") },
        fieldFor: { under_repair: "gpu" },
        submit: (typed) =>
          call(
            operatorApi.POST("/operator/v1/nodes/{id}/repairs", {
              params: { path: { id } },
              body: { ...typed, note: typed.note.trim() },
            }),
          ),
        onDone: (repair) => navigate(`/repairs/${repair.id}`),
      }}
      done={() => "The GPU is off sale until it passes validation."}
    >
      {(form) => (
        <>
          <Text>It goes off sale at once. Its leases run on until they end.</Text>
          <NativeSelect
            label="GPU"
            data={[{ value: "", label: "Choose one" }, ...choices]}
            data-autofocus
            {...form.getInputProps("gpu")}
          />
          <TextInput label="What is wrong" {...form.getInputProps("note")} />
          <NativeSelect
            label="First step"
            data={REMEDIES.map((value) => ({ value, label: REMEDY_NAMES[value] }))}
            {...form.getInputProps("action")}
          />
        </>
      )}
    </FormButton>
  );
}
