// Opens a ticket, about one lease or about none.
import { NativeSelect, Radio, Stack, Textarea, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { LifeBuoy } from "lucide-react";
import { useLocation } from "wouter";
import { useCan } from "../../accounts/session";
import { call, tenantApi, type Tenant } from "../../api/clients";
import { humanise } from "../../format/quantity";
import { DialogButton } from "../../forms/DialogButton";
import { Form } from "../../forms/Form";
import { required, useApiForm } from "../../forms/useApiForm";
import type { Lease } from "../../leases/lease";

type Kind = Tenant<"Ticket">["kind"];

const KINDS: Record<Kind, string> = {
  question: "About the service or quotas.",
  problem: "Something is wrong, but you can still work.",
  outage: "You cannot work. This starts the restoration clock.",
  billing: "About credit, a payment or an invoice.",
};

function NewTicket({ about, close }: { about?: Lease; close: () => void }) {
  const [, navigate] = useLocation();
  const recent = useQuery({
    queryKey: ["leases", "recent"],
    queryFn: () => call(tenantApi.GET("/v1/leases", { params: { query: { newest_first: true } } })),
    enabled: useCan()("read_leases") && !about,
  });
  const leases = about ? [about] : (recent.data?.items ?? []);
  const form = useApiForm({
    initialValues: {
      subject: "",
      text: "",
      kind: (about ? "problem" : "question") as Kind,
      lease: about?.id ?? "",
    },
    validate: { subject: required("Enter a subject."), text: required("Say what you need.") },
    submit: ({ lease, ...ticket }) =>
      call(tenantApi.POST("/v1/tickets", { body: { ...ticket, lease: lease || undefined } })),
    onDone: ({ ticket }) => navigate(`/tickets/${ticket.id}`),
  });
  return (
    <Form form={form} submitLabel="Open ticket" onCancel={close}>
      <TextInput data-autofocus label="Subject" {...form.getInputProps("subject")} />
      <Radio.Group label="Kind" {...form.getInputProps("kind")}>
        <Stack gap="xs" mt={4}>
          {Object.entries(KINDS).map(([kind, description]) => (
            <Radio key={kind} value={kind} label={humanise(kind)} description={description} />
          ))}
        </Stack>
      </Radio.Group>
      {leases.length > 0 && (
        <NativeSelect
          label="Lease"
          description="Its timeline is attached to the ticket."
          data={[
            { value: "", label: "None" },
            ...leases.map(({ id, name, state }) => ({ value: id, label: `${name} (${state})` })),
          ]}
          {...form.getInputProps("lease")}
        />
      )}
      <Textarea label="Message" rows={6} resize="vertical" {...form.getInputProps("text")} />
    </Form>
  );
}

export function NewTicketButton({ about }: { about?: Lease }) {
  return (
    <DialogButton
      label="Open a ticket"
      title="Open a ticket"
      dialogSize="lg"
      variant={about ? "default" : undefined}
      leftSection={<LifeBuoy size={16} />}
    >
      {(close) => <NewTicket about={about} close={close} />}
    </DialogButton>
  );
}
