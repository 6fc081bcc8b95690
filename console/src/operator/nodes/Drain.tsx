// Empties a node, after notice to its customers.
import { NativeSelect, Text, TextInput } from "@mantine/core";
import { call, operatorApi, type Operator } from "../../api/clients";
import { formatSpan } from "../../format/time";
import { FormButton } from "../../forms/FormButton";
import { orNull } from "../../forms/rules";
import { describeAffected } from "../schedule/PlanMaintenance";

const NOTICES = [
  { value: "0s", label: "None: stop them now" },
  ...["5m", "15m", "1h", "4h", "24h", "72h", "168h"].map((value) => ({
    value,
    label: formatSpan(value),
  })),
];

export function Drain({ node: { id, name } }: { node: Operator<"Node"> }) {
  return (
    <FormButton
      variant="default"
      label="Drain"
      title={`Drain ${name}?`}
      submitLabel="Drain node"
      form={{
        initialValues: { notice: "1h", reason: "" },
        submit: ({ notice, reason }) =>
          call(
            operatorApi.POST("/operator/v1/nodes/{id}/drain", {
              params: { path: { id } },
              body: { notice, reason: orNull(reason) },
            }),
          ),
      }}
      done={(drain) => `${name} is draining. ${describeAffected(drain)}`}
    >
      {(form) => (
        <>
          <Text>
            The node is cordoned now. When the notice runs out, its leases are stopped, and keep
            their disks. Uncordon it to end the drain.
          </Text>
          <NativeSelect
            label="Notice"
            data={NOTICES}
            data-autofocus
            {...form.getInputProps("notice")}
          />
          <TextInput
            label="Reason"
            placeholder="The node is being taken out of service"
            description="Optional. Its customers are told this."
            {...form.getInputProps("reason")}
          />
        </>
      )}
    </FormButton>
  );
}
