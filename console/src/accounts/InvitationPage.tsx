// Accepts an invitation to an organisation, or to the operator's staff.
import { Button, Text, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Unlink } from "lucide-react";
import { Link, useLocation } from "wouter";
import { call, isOperatorConsole, sharedApi, type Tenant } from "../api/clients";
import { describeError, hasStatus } from "../api/problem";
import { useStorefront } from "../brand/storefront";
import { Loaded } from "../display/states";
import { TextLink } from "../display/TextLink";
import { Form } from "../forms/Form";
import { useAction } from "../forms/useAction";
import { required, useApiForm } from "../forms/useApiForm";
import { CardPage } from "../shell/CardPage";
import { HOME, signInPath, useLinkToken } from "./destinations";
import { checkNewPassword, EmailField, NewPasswordField } from "./fields";
import { adoptSession, signOut, useSession } from "./session";
import { OidcButton } from "./SignInPage";

type Preview = Tenant<"InvitationPreview">;

function Accept({ token, invitation }: { token: string; invitation: Preview }) {
  const [, navigate] = useLocation();
  const { brand } = useStorefront();
  const isNew = !invitation.has_account;
  const form = useApiForm({
    initialValues: { name: "", password: "" },
    validate: isNew ? { name: required("Enter your name."), password: checkNewPassword } : {},
    submit: (account) =>
      call(sharedApi.POST("/v1/invitations/accept", { body: { token, ...(isNew && account) } })),
    onDone(session) {
      adoptSession(session);
      navigate(HOME, { replace: true });
    },
  });
  return (
    <Form form={form} submitLabel="Accept invitation" wide>
      {isNew && (
        <>
          <OidcButton next={isOperatorConsole ? HOME : "/invitation"} />
          <EmailField value={invitation.email} autoComplete="username" readOnly variant="filled" />
          <TextInput label="Your name" autoComplete="name" {...form.getInputProps("name")} />
          <NewPasswordField {...form.getInputProps("password")} />
          {brand.terms && !isOperatorConsole && (
            <Text c="dimmed">
              Use of {brand.name} is subject to its{" "}
              <TextLink href="/terms" inline>
                terms
              </TextLink>
              .
            </Text>
          )}
        </>
      )}
    </Form>
  );
}

function SignInFirst({ email }: { email: string }) {
  const { user } = useSession();
  const leave = useAction(signOut);
  return (
    <>
      <Text>
        Sign in as <b>{email}</b> to accept. {user && `You are signed in as ${user.email}.`}
      </Text>
      {user ? (
        <Button onClick={() => leave.run()}>Sign out</Button>
      ) : (
        <Button component={Link} href={signInPath("/invitation")}>
          Sign in
        </Button>
      )}
    </>
  );
}

export default function InvitationPage() {
  const token = useLinkToken();
  const { user } = useSession();
  const { brand } = useStorefront();
  const preview = useQuery({
    queryKey: ["public", "invitation", token],
    queryFn: () => call(sharedApi.POST("/v1/invitations/preview", { body: { token } })),
    staleTime: "static",
    gcTime: 0,
  });

  if (hasStatus(preview.error, 400, 404)) {
    return (
      <CardPage
        icon={Unlink}
        title="This invitation does not work"
        intro={describeError(preview.error)}
        footer={<TextLink href="/sign-in">Go to sign in</TextLink>}
      />
    );
  }
  const role = preview.data?.access.role;
  return (
    <CardPage
      title={
        preview.data
          ? `Join ${preview.data.organisation ?? `the staff of ${brand.name}`}`
          : "Invitation"
      }
      intro={
        preview.data &&
        (role
          ? `You are invited with the ${role} role.`
          : "You are invited to some of its projects.")
      }
    >
      <Loaded query={preview}>
        {(invitation) =>
          invitation.has_account && user?.email !== invitation.email ? (
            <SignInFirst email={invitation.email} />
          ) : (
            <Accept token={token} invitation={invitation} />
          )
        }
      </Loaded>
    </CardPage>
  );
}
