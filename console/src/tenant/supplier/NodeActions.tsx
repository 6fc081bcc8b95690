// Making a node's join command again, and removing the node.
import { Text } from "@mantine/core";
import { KeyRound, Trash2 } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { useCan } from "../../accounts/session";
import { call, tenantApi } from "../../api/clients";
import { ConfirmButton } from "../../forms/ConfirmButton";
import { DialogButton } from "../../forms/DialogButton";
import { Form } from "../../forms/Form";
import { useApiForm } from "../../forms/useApiForm";
import { JoinCommand } from "./JoinCommand";
import { useMaySupply, type SuppliedNode } from "./queries";

function NewCommand({ id, close }: { id: string; close: () => void }) {
  const [command, setCommand] = useState<string | null>(null);
  const form = useApiForm({
    initialValues: {},
    submit: () =>
      call(tenantApi.POST("/v1/supplied-nodes/{id}/token", { params: { path: { id } } })),
    onDone: ({ join_command }) => setCommand(join_command),
  });
  if (command) return <JoinCommand command={command} close={close} />;
  return (
    <Form form={form} submitLabel="Make the join command" onCancel={close}>
      <Text>Make another if the first was lost, or is more than a day old.</Text>
    </Form>
  );
}

export function NodeActions({ node: { id, name, has_joined } }: { node: SuppliedNode }) {
  const [, navigate] = useLocation();
  const maySupply = useMaySupply();
  if (!useCan()("administer")) return null;
  async function remove() {
    await call(tenantApi.DELETE("/v1/supplied-nodes/{id}", { params: { path: { id } } }));
    navigate("/supplier");
  }
  return (
    <>
      {maySupply && !has_joined && (
        <DialogButton
          variant="default"
          leftSection={<KeyRound size={16} />}
          label="New join command"
          title={`A new join command for ${name}`}
          dialogSize="lg"
        >
          {(close) => <NewCommand id={id} close={close} />}
        </DialogButton>
      )}
      <ConfirmButton
        danger
        variant="light"
        leftSection={<Trash2 size={16} />}
        label="Remove"
        title={`Remove ${name}?`}
        done={`${name} has been removed.`}
        action={remove}
      >
        It must have no leases. What it has earned is kept, but to be sold again it must join and be
        verified as a new node.
      </ConfirmButton>
    </>
  );
}
