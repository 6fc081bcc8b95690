// Cordoning, draining, revoking and removing a node.
import { Button, Checkbox, Text } from "@mantine/core";
import { useLocation } from "wouter";
import { call, operatorApi, type Operator } from "../../api/clients";
import { Mono } from "../../display/Copy";
import { FormButton } from "../../forms/FormButton";
import { useAction } from "../../forms/useAction";
import { Allowed } from "../controls/Allowed";
import { Drain } from "./Drain";
import { isMetal } from "./node";
import { Revoke } from "./Revoke";

export function NodeActions({ node, node: { id, name, cordoned } }: { node: Operator<"Node"> }) {
  const [, navigate] = useLocation();
  const path = { id };
  const cordon = useAction(
    () =>
      call(
        operatorApi.PATCH("/operator/v1/nodes/{id}", {
          params: { path },
          body: { cordoned: !cordoned },
        }),
      ),
    cordoned ? `${name} is no longer cordoned.` : `${name} takes no new leases. Its pods run on.`,
  );
  return (
    <>
      <Allowed to="serve_customers">
        <Button variant="default" aria-busy={cordon.busy} onClick={() => cordon.run()}>
          {cordoned ? "Uncordon" : "Cordon"}
        </Button>
        <Drain node={node} />
      </Allowed>
      <Allowed to="administer_cloud">
        {!isMetal(node) && <Revoke node={node} />}
        <FormButton
          danger
          variant="light"
          label="Remove"
          title={`Remove ${name}?`}
          submitLabel="Remove node"
          form={{
            initialValues: { force: false },
            submit: (query) =>
              call(operatorApi.DELETE("/operator/v1/nodes/{id}", { params: { path, query } })),
            onDone: () => navigate("/nodes"),
          }}
          done={() => `${name} was removed.`}
        >
          {(form) => (
            <>
              <Text>
                Its certificate stops working. Afterwards, stop the agent on the machine and run{" "}
                <Mono>sublet agent --take-down</Mono>.
              </Text>
              <Checkbox
                label="The machine is lost for good"
                description="Ends its leases with no confirmed wipe."
                {...form.getInputProps("force", { type: "checkbox" })}
              />
            </>
          )}
        </FormButton>
      </Allowed>
    </>
  );
}
