// Turns the second factor on and off, and hands out its recovery codes.
import { Button, Center, Group, Modal, Skeleton, Stack, Text } from "@mantine/core";
import { lazy, Suspense, useState } from "react";
import { call, sharedApi, type Tenant } from "../api/clients";
import { saveFile } from "../api/download";
import { StateBadge } from "../display/badges";
import { CopyBlock } from "../display/Copy";
import { Panel } from "../display/Panel";
import { plural } from "../format/quantity";
import { DialogButton } from "../forms/DialogButton";
import { Form } from "../forms/Form";
import { announce } from "../forms/useAction";
import { required, useApiForm } from "../forms/useApiForm";
import { CodeField, PasswordField } from "./fields";

const QrCode = lazy(() => import("./QrCode"));

interface CodeFormProps {
  description: string;
  submitLabel: string;
  send: (body: { code: string }) => Promise<void>;
  close: () => void;
  danger?: boolean;
}

function CodeForm({ description, send, close, ...frame }: CodeFormProps) {
  const form = useApiForm({
    initialValues: { code: "" },
    validate: { code: required("Enter a code.") },
    submit: ({ code }) => send({ code: code.trim() }),
    onDone: close,
  });
  return (
    <Form form={form} onCancel={close} {...frame}>
      <CodeField data-autofocus description={description} {...form.getInputProps("code")} />
    </Form>
  );
}

interface SetUpProps {
  user: Tenant<"User">;
  close: () => void;
  showCodes: (codes: string[]) => void;
}

function SetUp({ user, close, showCodes }: SetUpProps) {
  const [totp, setTotp] = useState<Tenant<"TotpSecret">>();
  const form = useApiForm({
    initialValues: { current_password: "" },
    submit: (body) => call(sharedApi.POST("/v1/me/totp", { body: user.has_password ? body : {} })),
    onDone: setTotp,
  });

  if (!totp) {
    return (
      <Form form={form} submitLabel="Continue" onCancel={close}>
        <Text>You will need an authenticator app on your phone or in your password manager.</Text>
        {user.has_password && (
          <PasswordField
            data-autofocus
            label="Current password"
            {...form.getInputProps("current_password")}
          />
        )}
      </Form>
    );
  }
  return (
    <Stack>
      <Text>Scan this with the app, or enter the secret by hand.</Text>
      <Center>
        <Suspense fallback={<Skeleton w={200} h={200} />}>
          <QrCode text={totp.uri} label="QR code for an authenticator app" />
        </Suspense>
      </Center>
      <CopyBlock value={totp.secret} what="secret" />
      <CodeForm
        description="The 6 digits that the app now shows."
        submitLabel="Turn on"
        close={close}
        send={async (body) =>
          showCodes((await call(sharedApi.POST("/v1/me/totp/confirm", { body }))).codes)
        }
      />
    </Stack>
  );
}

function RecoveryCodes({ codes, close }: { codes: string[]; close: () => void }) {
  const text = codes.join("\n");
  return (
    <Modal opened onClose={close} title="Save your recovery codes" closeOnClickOutside={false}>
      <Stack>
        <Text>
          Each signs you in once if you lose your authenticator. They are not shown again.
        </Text>
        <CopyBlock value={text} what="recovery codes" />
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={() => saveFile("recovery-codes.txt", `${text}\n`)}>
            Download
          </Button>
          <Button onClick={close}>Done</Button>
        </Group>
      </Stack>
    </Modal>
  );
}

export function TotpPanel({ user }: { user: Tenant<"User"> }) {
  const [codes, setCodes] = useState<string[] | null>(null);
  const either = "From your authenticator app, or a recovery code.";

  async function renew(body: { code: string }) {
    setCodes((await call(sharedApi.POST("/v1/me/recovery-codes", { body }))).codes);
  }

  async function turnOff(body: { code: string }) {
    await call(sharedApi.POST("/v1/me/totp/remove", { body }));
    announce("Two-step sign-in is off.");
  }

  return (
    <Panel
      title="Two-step sign-in"
      actions={
        <StateBadge
          state={user.has_totp ? "enabled" : "off"}
          label={user.has_totp ? "On" : "Off"}
        />
      }
    >
      <Text c="dimmed" mb="md">
        {user.has_totp
          ? `Signing in needs a code from your authenticator app. You have ${plural(user.recovery_codes_left, "recovery code")} left.`
          : "Ask for a code from an authenticator app (TOTP) each time you sign in."}
      </Text>
      {user.has_totp ? (
        <Group gap="xs">
          <DialogButton
            variant="default"
            label="New recovery codes"
            title="Replace your recovery codes"
          >
            {(close) => (
              <CodeForm
                description={either}
                submitLabel="Replace codes"
                send={renew}
                close={close}
              />
            )}
          </DialogButton>
          <DialogButton
            variant="subtle"
            color="red"
            label="Turn off"
            title="Turn off two-step sign-in"
          >
            {(close) => (
              <CodeForm
                description={either}
                submitLabel="Turn off"
                danger
                send={turnOff}
                close={close}
              />
            )}
          </DialogButton>
        </Group>
      ) : (
        <DialogButton label="Set up" title="Set up two-step sign-in">
          {(close) => <SetUp user={user} close={close} showCodes={setCodes} />}
        </DialogButton>
      )}
      {codes && <RecoveryCodes codes={codes} close={() => setCodes(null)} />}
    </Panel>
  );
}
