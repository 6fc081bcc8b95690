// Signing in: a password or the operator's identity provider, then a code if TOTP is on.
import { Alert, Anchor, Button, Divider, Text } from "@mantine/core";
import { KeyRound } from "lucide-react";
import { Redirect, useSearchParams } from "wouter";
import { apiRoot, call, isOperatorConsole, sharedApi } from "../api/clients";
import { useStorefront } from "../brand/storefront";
import { Mono } from "../display/Copy";
import { TextLink } from "../display/TextLink";
import { Form } from "../forms/Form";
import { useAction } from "../forms/useAction";
import { required, useApiForm } from "../forms/useApiForm";
import { CardPage } from "../shell/CardPage";
import { useNextPath } from "./destinations";
import { checkEmail, CodeField, EmailField, PasswordField } from "./fields";
import { adoptSession, signOut, useSession } from "./session";

const OIDC_ERRORS = new Map([
  ["oidc_unreachable", "The identity provider cannot be reached. Try again in a moment."],
  ["oidc_unverified_email", "The identity provider has not verified your email address."],
  ["oidc_no_account", "There is no account here for that address. Ask for an invitation."],
]);

export function OidcButton({ next }: { next: string }) {
  const provider = useStorefront().oidc_provider;
  if (!provider) return null;
  const href = `${apiRoot}/v1/oidc/start?${new URLSearchParams({ next })}`;
  return (
    <>
      <Button component="a" href={href} variant="default" leftSection={<KeyRound size={16} />}>
        Continue with {provider}
      </Button>
      <Divider label="or" />
    </>
  );
}

function Newcomers() {
  const { sign_up } = useStorefront();
  if (isOperatorConsole) {
    return (
      <>
        First time here? On the server, run <Mono>sudo sublet admin staff invite ADDRESS</Mono> and
        open the link that it prints.
      </>
    );
  }
  if (sign_up === "closed") return "New accounts are by invitation.";
  return (
    <>
      New here?{" "}
      <TextLink href="/sign-up" inline>
        Create an account
      </TextLink>
    </>
  );
}

function PasswordStep({ next }: { next: string }) {
  const error = useSearchParams()[0].get("error");
  const form = useApiForm({
    initialValues: { email: "", password: "" },
    validate: { email: checkEmail, password: required("Enter your password.") },
    submit: (body) => call(sharedApi.POST("/v1/session", { body })),
    onDone: adoptSession,
  });
  return (
    <CardPage
      title="Sign in"
      intro={isOperatorConsole ? "The operator console, for staff." : undefined}
      footer={<Newcomers />}
    >
      {error && (
        <Alert color="red">
          {OIDC_ERRORS.get(error) ?? "Signing in through the identity provider failed. Try again."}
        </Alert>
      )}
      <OidcButton next={next} />
      <Form form={form} submitLabel="Sign in" wide>
        <EmailField autoComplete="username" {...form.getInputProps("email")} />
        <PasswordField {...form.getInputProps("password")} />
      </Form>
      <Text ta="center">
        <TextLink href="/forgotten-password">Forgotten your password?</TextLink>
      </Text>
    </CardPage>
  );
}

function CodeStep() {
  const startAgain = useAction(signOut);
  const form = useApiForm({
    initialValues: { code: "" },
    validate: { code: required("Enter a code.") },
    submit: ({ code }) => call(sharedApi.POST("/v1/session/code", { body: { code: code.trim() } })),
    onDone: adoptSession,
  });
  return (
    <CardPage
      title="Enter your code"
      intro="Use the 6 digits from your authenticator app, or one of your recovery codes."
      footer={
        <Anchor component="button" onClick={() => startAgain.run()}>
          Back to sign in
        </Anchor>
      }
    >
      <Form form={form} submitLabel="Continue" wide>
        <CodeField data-autofocus {...form.getInputProps("code")} />
      </Form>
    </CardPage>
  );
}

export function SignInPage() {
  const session = useSession();
  const next = useNextPath();
  if (session.user) return <Redirect to={next} replace />;
  return session.needs_code ? <CodeStep /> : <PasswordStep next={next} />;
}
