// Where a node stands, which decides the nodes that it can share a lease with.
import { TextInput } from "@mantine/core";
import { call, operatorApi, type Operator } from "../../api/clients";
import { Facts, Panel } from "../../display/Panel";
import { FormButton } from "../../forms/FormButton";
import { required } from "../../forms/useApiForm";
import { Allowed } from "../controls/Allowed";
import { CHANGE } from "../controls/looks";

function SetLocation({ node: { id, name, location } }: { node: Operator<"Node"> }) {
  return (
    <FormButton
      {...CHANGE}
      label="Set location"
      title={`Location of ${name}`}
      form={{
        initialValues: {
          region: location.region,
          block: location.block ?? "",
          switches: location.switches.join(", "),
          nvlink_domain: location.nvlink_domain ?? "",
        },
        validate: { region: required("Enter a region.") },
        submit: (typed) =>
          call(
            operatorApi.PATCH("/operator/v1/nodes/{id}", {
              params: { path: { id } },
              body: {
                region: typed.region.trim(),
                block: typed.block.trim(),
                switches: typed.switches.match(/[^\s,]+/g) ?? [],
                nvlink_domain: typed.nvlink_domain.trim(),
              },
            }),
          ),
      }}
      done={(node) => `The location of ${node.name} was saved.`}
    >
      {(form) => (
        <>
          <TextInput
            label="Region"
            placeholder="eu-north"
            description="All the nodes of a lease are in one region."
            data-autofocus
            {...form.getInputProps("region")}
          />
          <TextInput
            label="Fabric block"
            description="Optional. A part of the fabric with full bandwidth between its nodes."
            {...form.getInputProps("block")}
          />
          <TextInput
            label="Switch path"
            placeholder="spine-1, leaf-4"
            description="Optional. Up to 8 switches, from the top of the fabric down to the node’s leaf."
            {...form.getInputProps("switches")}
          />
          <TextInput
            label="NVLink domain"
            description="Optional. Shared by nodes whose GPUs reach each other by NVLink."
            {...form.getInputProps("nvlink_domain")}
          />
        </>
      )}
    </FormButton>
  );
}

export function NodeLocation({ node, node: { location } }: { node: Operator<"Node"> }) {
  return (
    <Panel
      title="Location"
      actions={
        <Allowed to="serve_customers">
          <SetLocation node={node} />
        </Allowed>
      }
    >
      <Facts
        facts={{
          Region: location.region,
          "Fabric block": location.block ?? "Not set",
          "Switch path": location.switches.join(" → ") || "Not set",
          "NVLink domain": location.nvlink_domain ?? "Not set",
        }}
      />
    </Panel>
  );
}
