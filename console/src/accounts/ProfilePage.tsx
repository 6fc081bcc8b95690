// A person's own account: name, password, second factor, sessions and mail.
import { Stack, Switch, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { call, isOperatorConsole, sharedApi, type Tenant } from "../api/clients";
import { Columns, Panel } from "../display/Panel";
import { Form } from "../forms/Form";
import { announce, useAction } from "../forms/useAction";
import { required, useApiForm } from "../forms/useApiForm";
import { Page } from "../shell/Page";
import { checkNewPassword, EmailField, NewPasswordField, PasswordField } from "./fields";
import { useSession } from "./session";
import { SessionsPanel } from "./SessionsPanel";
import { TotpPanel } from "./TotpPanel";

type User = Tenant<"User">;
type Topic = User["muted"][number];

function Details({ user }: { user: User }) {
  const form = useApiForm({
    initialValues: { name: user.name },
    validate: { name: required("Enter your name.") },
    submit: (body) => call(sharedApi.PATCH("/v1/me", { body })),
    onDone: () => announce("Name saved."),
  });
  return (
    <Panel title="Details">
      <Form form={form} submitLabel="Save name">
        <EmailField value={user.email} readOnly variant="filled" maw={420} />
        <TextInput label="Name" autoComplete="name" maw={420} {...form.getInputProps("name")} />
      </Form>
    </Panel>
  );
}

function ChangePassword() {
  const form = useApiForm({
    initialValues: { current_password: "", password: "" },
    validate: { password: checkNewPassword },
    submit: (body) => call(sharedApi.POST("/v1/me/password", { body })),
    onDone() {
      form.reset();
      announce("Password changed.");
    },
  });
  return (
    <Form form={form} submitLabel="Change password">
      <PasswordField
        label="Current password"
        maw={420}
        {...form.getInputProps("current_password")}
      />
      <NewPasswordField label="New password" maw={420} {...form.getInputProps("password")} />
    </Form>
  );
}

const TOPICS: { topic: Topic; label: string; description: string }[] = isOperatorConsole
  ? [{ topic: "support", label: "Support", description: "New tickets and customers’ replies." }]
  : [
      {
        topic: "leases",
        label: "Leases",
        description: "When one fails, is impaired or is stopped.",
      },
      { topic: "billing", label: "Billing", description: "Credit and new invoices." },
      { topic: "support", label: "Support", description: "Replies to tickets." },
    ];

function MailPreferences({ user }: { user: User }) {
  // The switch moves at once, and goes back if the server refuses.
  const [wanted, setWanted] = useState<Topic[] | null>(null);
  const muted = wanted ?? user.muted;
  const save = useAction((muted: Topic[]) => call(sharedApi.PATCH("/v1/me", { body: { muted } })));

  function toggle(topic: Topic) {
    const next = muted.includes(topic)
      ? muted.filter((other) => other !== topic)
      : [...muted, topic];
    setWanted(next);
    save.run(next, { onSettled: () => setWanted(null) });
  }

  return (
    <Panel title="Mail" description="Mail about your account’s security is always sent.">
      <Stack gap="md">
        {TOPICS.map(({ topic, ...text }) => (
          <Switch
            key={topic}
            {...text}
            checked={!muted.includes(topic)}
            onChange={() => toggle(topic)}
          />
        ))}
      </Stack>
    </Panel>
  );
}

export default function ProfilePage() {
  const { user } = useSession();
  if (!user) return null;
  return (
    <Page title="Profile" description="Your account, and how you sign in.">
      <Columns
        aside={
          <>
            <TotpPanel user={user} />
            <MailPreferences user={user} />
          </>
        }
      >
        <Details user={user} />
        <Panel title="Password">
          {user.has_password ? (
            <ChangePassword />
          ) : (
            <Text c="dimmed">
              You sign in through an identity provider, and have no password here.
            </Text>
          )}
        </Panel>
      </Columns>
      <SessionsPanel />
    </Page>
  );
}
