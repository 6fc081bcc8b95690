// Revokes a node's certificate, and shows the command with which it takes its place again.
import { Text } from "@mantine/core";
import { useState } from "react";
import { call, operatorApi, type Operator } from "../../api/clients";
import { ShownOnce } from "../../display/ShownOnce";
import { formatTime } from "../../format/time";
import { DialogButton } from "../../forms/DialogButton";
import { Form } from "../../forms/Form";
import { useApiForm } from "../../forms/useApiForm";

function Revocation({ id, close }: { id: string; close: () => void }) {
  const [invitation, setInvitation] = useState<Operator<"JoinToken"> | null>(null);
  const form = useApiForm({
    initialValues: {},
    submit: () =>
      call(operatorApi.POST("/operator/v1/nodes/{id}/revoke", { params: { path: { id } } })),
    onDone: setInvitation,
  });

  if (!invitation) {
    return (
      <Form form={form} submitLabel="Revoke certificate" onCancel={close} danger>
        <Text>
          Do this if its key may have been copied. The node goes off sale at once, and gets no more
          orders or secrets. Its pods run on, impaired and unbilled, until it joins again with the
          command that you get next.
        </Text>
      </Form>
    );
  }
  return (
    <ShownOnce
      what="join command"
      secret={`sudo systemctl stop sublet-agent && sudo sublet agent --join ${invitation.token} --only-join && sudo systemctl start sublet-agent`}
      close={close}
    >
      <Text>
        The certificate is revoked. Run this on the GPU host, which then gets a new key and keeps
        its leases. It works once, until {formatTime(invitation.expires_at)}.
      </Text>
      <Text>
        Whoever had the old key could read the secrets of those leases, so tell their owners.
      </Text>
    </ShownOnce>
  );
}

export function Revoke({ node: { id, name } }: { node: Operator<"Node"> }) {
  return (
    <DialogButton
      variant="light"
      color="red"
      label="Revoke certificate"
      title={`Revoke the certificate of ${name}`}
      dialogSize="lg"
    >
      {(close) => <Revocation id={id} close={close} />}
    </DialogButton>
  );
}
