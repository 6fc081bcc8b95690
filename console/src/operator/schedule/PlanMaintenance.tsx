// Plans a maintenance window.
import { Autocomplete, SimpleGrid, Text, TextInput, type AutocompleteProps } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { call, operatorApi, type Operator } from "../../api/clients";
import { plural } from "../../format/quantity";
import { FormButton } from "../../forms/FormButton";
import { required } from "../../forms/useApiForm";
import { PANEL_BUTTON } from "../controls/looks";
import { futureTime } from "../controls/rules";
import { TimeInput, timeOf } from "../controls/TimeInput";

function NodeInput(props: AutocompleteProps) {
  const [search] = useDebouncedValue(props.value?.trim(), 250);
  const query = { limit: 8, search: search || undefined };
  const nodes = useQuery({
    queryKey: ["nodes", "named", query],
    queryFn: () => call(operatorApi.GET("/operator/v1/nodes", { params: { query } })),
    placeholderData: keepPreviousData,
  });
  const names = [...new Set(nodes.data?.items.map(({ name }) => name))];
  return <Autocomplete data={names} openOnFocus={false} {...props} />;
}

export function describeAffected({ leases }: Operator<"Maintenance">): string {
  return leases > 0 ? `It affects ${plural(leases, "lease")}.` : "It affects no leases.";
}

/** With no `node`, the form asks for one. */
export function PlanMaintenance({ node }: { node?: Operator<"Node"> }) {
  return (
    <FormButton
      {...PANEL_BUTTON}
      label="Plan maintenance"
      title={node ? `Plan maintenance of ${node.name}` : "Plan maintenance"}
      submitLabel="Plan window"
      dialogSize="lg"
      form={{
        initialValues: { node: node?.id ?? "", starts_at: "", ends_at: "", reason: "" },
        validate: {
          node: required("Enter a node’s name."),
          starts_at: required("Enter a date and a time."),
          ends_at: (text, { starts_at }) =>
            futureTime(text) ?? (text > starts_at ? null : "Enter a time after the start."),
          reason: required("Say what it is for."),
        },
        fieldFor: { not_found: "node" },
        submit: ({ node, starts_at, ends_at, reason }) =>
          call(
            operatorApi.POST("/operator/v1/nodes/{id}/maintenance", {
              params: { path: { id: node.trim() } },
              body: {
                starts_at: timeOf(starts_at),
                ends_at: timeOf(ends_at),
                reason: reason.trim(),
              },
            }),
          ),
      }}
      done={(window) =>
        `Maintenance of ${window.node_name} is planned. ${describeAffected(window)}`
      }
    >
      {(form) => (
        <>
          <Text>
            The node’s leases are stopped when the window begins, and keep their disks. Its
            reservations move to other nodes where there is room.
          </Text>
          {!node && (
            <NodeInput
              label="Node"
              placeholder="Name or id"
              data-autofocus
              {...form.getInputProps("node")}
            />
          )}
          <SimpleGrid cols={{ base: 1, xs: 2 }}>
            <TimeInput label="Starts" data-autofocus {...form.getInputProps("starts_at")} />
            <TimeInput label="Ends" {...form.getInputProps("ends_at")} />
          </SimpleGrid>
          <TextInput
            label="Reason"
            placeholder="Firmware update"
            description="The node’s customers are told this."
            {...form.getInputProps("reason")}
          />
        </>
      )}
    </FormButton>
  );
}
