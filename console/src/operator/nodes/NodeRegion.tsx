// Sets where a node stands.
import { TextInput } from "@mantine/core";
import { call, operatorApi, type Operator } from "../../api/clients";
import { FormButton } from "../../forms/FormButton";
import { required } from "../../forms/useApiForm";
import { CHANGE } from "../controls/looks";

export function NodeRegion({ node: { id, name, region } }: { node: Operator<"Node"> }) {
  return (
    <FormButton
      {...CHANGE}
      label="Set region"
      title={`Region of ${name}`}
      form={{
        initialValues: { region },
        validate: { region: required("Enter a region.") },
        submit: ({ region }) =>
          call(
            operatorApi.PATCH("/operator/v1/nodes/{id}", {
              params: { path: { id } },
              body: { region: region.trim() },
            }),
          ),
      }}
      done={(node) => `${name} is in ${node.region}.`}
    >
      {(form) => (
        <TextInput
          label="Region"
          placeholder="eu-north"
          description="The capacity accounts can be grouped by it."
          data-autofocus
          {...form.getInputProps("region")}
        />
      )}
    </FormButton>
  );
}
