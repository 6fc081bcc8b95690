// One ticket, with the customer's ways to answer and to resolve it.
import { Button, Textarea } from "@mantine/core";
import { CircleCheck } from "lucide-react";
import { call, tenantApi } from "../../api/clients";
import { Form } from "../../forms/Form";
import { useAction } from "../../forms/useAction";
import { required, useApiForm } from "../../forms/useApiForm";
import { TicketScreen, type Thread } from "../../support/TicketScreen";

function Reply({ ticket: { id, state } }: Pick<Thread, "ticket">) {
  const form = useApiForm({
    initialValues: { text: "" },
    validate: { text: required("Write a reply.") },
    submit: (body) =>
      call(tenantApi.POST("/v1/tickets/{id}/messages", { params: { path: { id } }, body })),
    onDone: () => form.reset(),
  });
  return (
    <Form form={form} submitLabel="Send reply">
      <Textarea
        label="Reply"
        description={state === "resolved" && "A reply opens the ticket again."}
        rows={4}
        resize="vertical"
        {...form.getInputProps("text")}
      />
    </Form>
  );
}

function Resolve({ id }: { id: string }) {
  const resolve = useAction(
    () => call(tenantApi.POST("/v1/tickets/{id}/resolve", { params: { path: { id } } })),
    "Ticket resolved.",
  );
  return (
    <Button variant="default" leftSection={<CircleCheck size={16} />} onClick={() => resolve.run()}>
      Mark as resolved
    </Button>
  );
}

export default function TicketPage() {
  return (
    <TicketScreen
      actions={({ ticket }) => ticket.state !== "resolved" && <Resolve id={ticket.id} />}
      reply={({ ticket }) => <Reply ticket={ticket} />}
    />
  );
}
