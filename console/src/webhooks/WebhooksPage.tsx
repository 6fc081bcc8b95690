// The addresses that are told when something happens, and what became of each delivery.
import { Button, Checkbox, Group, SimpleGrid, Text, TextInput } from "@mantine/core";
import { Plus, Send, Webhook as WebhookIcon } from "lucide-react";
import { useState } from "react";
import { call, isOperatorConsole, sharedApi, type Tenant } from "../api/clients";
import { StateBadge } from "../display/badges";
import { Mono } from "../display/Copy";
import { TwoLines } from "../display/DataTable";
import { PagedTable } from "../display/PagedTable";
import { Panel } from "../display/Panel";
import { ShownOnce } from "../display/ShownOnce";
import { When } from "../display/When";
import { humanise } from "../format/quantity";
import { ConfirmButton } from "../forms/ConfirmButton";
import { DialogButton, ROW_BUTTON } from "../forms/DialogButton";
import { Form } from "../forms/Form";
import { useAction } from "../forms/useAction";
import { required, useApiForm } from "../forms/useApiForm";
import { Page } from "../shell/Page";

type Webhook = Tenant<"Webhook">;
type NoticeType = Webhook["types"][number];

const TYPES: NoticeType[] = isOperatorConsole
  ? [
      "organisation_signed_up",
      "ticket_opened",
      "ticket_replied",
      "payment_received",
      "payment_reversed",
      "invoice_overdue",
      "reconciliation_flagged",
      "repair_opened",
      "repair_needs_person",
      "repair_closed",
      "automation_halted",
      "wipe_failed",
      "supplier_applied",
      "books_differ",
    ]
  : [
      "lease_placed",
      "lease_active",
      "lease_impaired",
      "lease_stopped",
      "lease_ended",
      "lease_failed",
      "backup_failed",
      "lease_expiring",
      "lease_extended",
      "lease_policed",
      "lease_interruption",
      "lease_repair",
      "lease_program_fault",
      "reservation_at_risk",
      "credit_posted",
      "balance_low",
      "budget_reached",
      "payment_received",
      "payment_failed",
      "payment_reversed",
      "invoice_issued",
      "invoice_overdue",
      "credit_note_issued",
      "ticket_replied",
      "ticket_resolved",
      "organisation_approved",
      "organisation_suspended",
      "organisation_resumed",
      "supplier_changed",
      "node_verified",
      "payout_issued",
    ];

function NewWebhook({ close }: { close: () => void }) {
  const [secret, setSecret] = useState<string | null>(null);
  const form = useApiForm({
    initialValues: { url: "", types: [] as NoticeType[] },
    validate: { url: required("Enter the address to call.") },
    submit: ({ url, types }) =>
      call(sharedApi.POST("/v1/webhooks", { body: { url: url.trim(), types } })),
    onDone: (webhook) => setSecret(webhook.secret),
  });
  if (secret) {
    return (
      <ShownOnce secret={secret} what="signing secret" close={close}>
        <Text c="dimmed">Check each delivery with it, using any Standard Webhooks library.</Text>
      </ShownOnce>
    );
  }
  return (
    <Form form={form} submitLabel="Add webhook" onCancel={close}>
      <TextInput
        data-autofocus
        label="URL"
        inputMode="url"
        placeholder="https://example.com/hooks"
        {...form.getInputProps("url")}
      />
      <Checkbox.Group
        label="Events"
        description="Choose none to get them all."
        {...form.getInputProps("types")}
      >
        <SimpleGrid cols={2} spacing="xs" my={6}>
          {TYPES.map((type) => (
            <Checkbox key={type} value={type} label={humanise(type)} />
          ))}
        </SimpleGrid>
      </Checkbox.Group>
    </Form>
  );
}

function Deliveries({ id }: { id: string }) {
  return (
    <PagedTable
      label="Deliveries"
      queryKey={["deliveries", id]}
      load={(page) =>
        call(
          sharedApi.GET("/v1/webhooks/{id}/deliveries", {
            params: { path: { id }, query: { ...page, newest_first: true } },
          }),
        )
      }
      pageSize={10}
      refreshMs={3000}
      rowKey={({ id }) => id}
      empty={{ icon: Send, title: "Nothing has been sent yet" }}
      columns={[
        {
          header: "Event",
          cell: ({ notice }) => <TwoLines under={notice.title}>{humanise(notice.type)}</TwoLines>,
        },
        { header: "Time", cell: ({ notice }) => <When time={notice.timestamp} /> },
        {
          header: "State",
          cell: ({ progress }) => (
            <TwoLines under={progress.state !== "delivered" && progress.last_error}>
              <StateBadge state={progress.state} />
            </TwoLines>
          ),
        },
        { header: "Attempts", kind: "number", cell: ({ progress }) => progress.attempts },
        {
          header: "Next attempt",
          cell: ({ next_attempt_at }) => <When time={next_attempt_at} never="" />,
        },
      ]}
    />
  );
}

function Actions({ webhook }: { webhook: Webhook }) {
  const params = { path: { id: webhook.id } };
  const ping = useAction(
    () => call(sharedApi.POST("/v1/webhooks/{id}/ping", { params })),
    "A test is on its way. See Deliveries.",
  );
  return (
    <Group gap={4} justify="flex-end" wrap="nowrap">
      <DialogButton
        {...ROW_BUTTON}
        label="Deliveries"
        title={`Deliveries to ${webhook.url}`}
        dialogSize="xl"
      >
        {() => (
          <Panel flush>
            <Deliveries id={webhook.id} />
          </Panel>
        )}
      </DialogButton>
      <Button {...ROW_BUTTON} onClick={() => ping.run()}>
        Send test
      </Button>
      <ConfirmButton
        {...ROW_BUTTON}
        danger
        label="Remove"
        title="Remove this webhook?"
        done="Webhook removed."
        action={() => call(sharedApi.DELETE("/v1/webhooks/{id}", { params }))}
      >
        Nothing more will be sent to <Mono>{webhook.url}</Mono>.
      </ConfirmButton>
    </Group>
  );
}

export default function WebhooksPage() {
  return (
    <Page
      title="Webhooks"
      description="Signed calls to your own systems when something happens. One that fails is tried again."
      actions={
        <DialogButton label="New webhook" title="New webhook" leftSection={<Plus size={16} />}>
          {(close) => <NewWebhook close={close} />}
        </DialogButton>
      }
    >
      <Panel flush>
        <PagedTable
          label="Webhooks"
          queryKey={["webhooks"]}
          load={(query) => call(sharedApi.GET("/v1/webhooks", { params: { query } }))}
          rowKey={({ id }) => id}
          empty={{
            icon: WebhookIcon,
            title: "No webhooks",
            text: `Add one to hear of ${isOperatorConsole ? "sign-ups and tickets" : "leases, invoices and tickets"} as they happen.`,
          }}
          columns={[
            { header: "URL", cell: ({ url }) => <Mono>{url}</Mono> },
            { header: "Events", cell: ({ types }) => types.map(humanise).join(", ") || "All" },
            { header: "Created", cell: ({ created_at }) => <When time={created_at} /> },
            {
              header: "Actions",
              kind: "actions",
              cell: (webhook) => <Actions webhook={webhook} />,
            },
          ]}
        />
      </Panel>
    </Page>
  );
}
