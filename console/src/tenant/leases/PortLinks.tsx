// Links to a pod's HTTP ports, for a browser and for a program.
import { Button, Group, NumberInput, Stack, Text } from "@mantine/core";
import { ExternalLink } from "lucide-react";
import { useState } from "react";
import { call, tenantApi } from "../../api/clients";
import { CopyBlock } from "../../display/Copy";
import { DialogButton } from "../../forms/DialogButton";
import { Form } from "../../forms/Form";
import { required, useApiForm } from "../../forms/useApiForm";
import type { Lease } from "../../leases/lease";

/** The page that it opens asks for the real link, which lasts only a minute. */
function OpenPort({ lease, port }: { lease: Lease; port: number }) {
  const query = new URLSearchParams({ lease: lease.id, port: String(port), org: lease.org });
  return (
    <Button
      component="a"
      href={`/open-port?${query}`}
      target="_blank"
      variant="light"
      size="xs"
      rightSection={<ExternalLink size={14} />}
    >
      Open port {port}
    </Button>
  );
}

function AnyPort({ lease, close }: { lease: Lease; close: () => void }) {
  const [found, setFound] = useState<{ port: number; origin: string }>();
  const form = useApiForm({
    initialValues: { port: lease.http_ports[0] ?? "" },
    validate: { port: required("Enter a port.") },
    submit: ({ port }) =>
      call(
        tenantApi.POST("/v1/leases/{id}/links", {
          params: { path: { id: lease.id } },
          body: { port: Number(port) },
        }),
      ),
    onDone: ({ origin }, { port }) => setFound({ port: Number(port), origin }),
  });
  return (
    <Form form={form} submitLabel="Get address" onCancel={close}>
      <NumberInput
        data-autofocus
        label="Port"
        description="Any port on which the pod serves HTTP."
        allowDecimal={false}
        allowNegative={false}
        hideControls
        {...form.getInputProps("port")}
      />
      {found && (
        <Stack gap="xs" align="flex-start" role="status">
          <OpenPort lease={lease} port={found.port} />
          <Text>A program sends an API key:</Text>
          <CopyBlock
            what="curl command"
            value={`curl -H "Authorization: Bearer $KEY" ${found.origin}/`}
          />
        </Stack>
      )}
    </Form>
  );
}

export function PortLinks({ lease }: { lease: Lease }) {
  return (
    <Group gap="xs">
      {lease.http_ports.map((port) => (
        <OpenPort key={port} lease={lease} port={port} />
      ))}
      <DialogButton
        variant="default"
        size="xs"
        label="Get a port’s address"
        title="The address of an HTTP port"
        dialogSize="lg"
      >
        {(close) => <AnyPort lease={lease} close={close} />}
      </DialogButton>
    </Group>
  );
}
