// One ticket, as staff work on it.
import { Checkbox, Text, Textarea, TextInput } from "@mantine/core";
import { useCan } from "../../accounts/session";
import { call, operatorApi } from "../../api/clients";
import { Panel } from "../../display/Panel";
import { Form } from "../../forms/Form";
import { FormButton } from "../../forms/FormButton";
import { required, useApiForm } from "../../forms/useApiForm";
import { TicketScreen, type Thread } from "../../support/TicketScreen";
import { Allowed } from "../controls/Allowed";
import { Milestones, TicketActions } from "./Milestones";
import { formatMinutes } from "./minutes";

function Reply({ id }: { id: string }) {
  const form = useApiForm({
    initialValues: { text: "", internal: false },
    validate: { text: required("Write a message.") },
    submit: (body) =>
      call(
        operatorApi.POST("/operator/v1/tickets/{id}/messages", { params: { path: { id } }, body }),
      ),
    onDone(): void {
      form.reset();
    },
  });
  return (
    <Form form={form} submitLabel={form.values.internal ? "Add note" : "Send reply"}>
      <Textarea
        label="Message"
        rows={5}
        resize="vertical"
        dir="auto"
        {...form.getInputProps("text")}
      />
      <Checkbox
        label="Internal note"
        description="Only staff can read it, and it does not count as a response."
        {...form.getInputProps("internal", { type: "checkbox" })}
      />
    </Form>
  );
}

function TimeSpent({
  thread: {
    ticket: { id },
    minutes_spent,
  },
}: {
  thread: Thread;
}) {
  const log = (
    <FormButton
      label="Log time"
      title="Log time"
      submitLabel="Log"
      variant="default"
      size="xs"
      form={{
        initialValues: { minutes: "" },
        validate: {
          minutes: (text) => (/^-?\d{1,9}$/.test(text.trim()) ? null : "Enter a whole number."),
        },
        submit: ({ minutes }) =>
          call(
            operatorApi.POST("/operator/v1/tickets/{id}/time", {
              params: { path: { id } },
              body: { minutes: Number(minutes) },
            }),
          ),
      }}
      done={() => "The time was logged."}
    >
      {(form) => (
        <TextInput
          label="Minutes"
          description="A negative number corrects a mistake. The customer does not see it."
          data-autofocus
          {...form.getInputProps("minutes")}
        />
      )}
    </FormButton>
  );
  return (
    <Panel title="Time spent" actions={<Allowed to="serve_customers">{log}</Allowed>}>
      {minutes_spent ? (
        <Text fw={600} size="lg">
          {formatMinutes(minutes_spent)}
        </Text>
      ) : (
        <Text c="dimmed">None has been logged.</Text>
      )}
    </Panel>
  );
}

export default function TicketPage() {
  const mayServe = useCan()("serve_customers");
  return (
    <TicketScreen
      actions={({ ticket }) => mayServe && <TicketActions ticket={ticket} />}
      reply={({ ticket }) =>
        mayServe ? (
          <Reply id={ticket.id} />
        ) : (
          <Text c="dimmed">Your role can read tickets, but not answer them.</Text>
        )
      }
      aside={(thread) => (
        <>
          {mayServe && (
            <Panel title="Milestones" description="The customer sees each one.">
              <Milestones ticket={thread.ticket} />
            </Panel>
          )}
          <TimeSpent thread={thread} />
        </>
      )}
    />
  );
}
