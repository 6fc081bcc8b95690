// Shows the password that a node's BMC now has. It is asked for only on a second press.
import { Stack, Text } from "@mantine/core";
import { useState } from "react";
import { call, operatorApi, type Operator } from "../../api/clients";
import { CopyBlock, Mono } from "../../display/Copy";
import { DialogButton } from "../../forms/DialogButton";
import { Form } from "../../forms/Form";
import { useApiForm } from "../../forms/useApiForm";
import { pathOf, type MetalNode } from "./metal";

function Reveal({ node, close }: { node: MetalNode; close: () => void }) {
  const [login, setLogin] = useState<Operator<"BmcPassword">>();
  const form = useApiForm({
    initialValues: {},
    submit: async () =>
      login
        ? close()
        : setLogin(
            await call(operatorApi.POST("/operator/v1/metal/{id}/bmc-password", pathOf(node))),
          ),
  });
  return (
    <Form form={form} submitLabel={login ? "Done" : "Reveal"} onCancel={close}>
      {login ? (
        <Stack gap="xs" role="status">
          <Text>
            For <Mono>{login.user}</Mono> at <Mono>{node.settings.bmc}</Mono>, until the next erase:
          </Text>
          <CopyBlock value={login.password} what="BMC password" />
        </Stack>
      ) : (
        <Text>It gives full control of the server. The audit log records that you asked.</Text>
      )}
    </Form>
  );
}

export function BmcPassword({ node }: { node: MetalNode }) {
  return (
    <DialogButton variant="default" label="BMC password" title={`The BMC of ${node.name}`}>
      {(close) => <Reveal node={node} close={close} />}
    </DialogButton>
  );
}
