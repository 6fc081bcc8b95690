// Makes an account and its organisation, once the link in a mail has been followed.
import { TextInput } from "@mantine/core";
import { Lock } from "lucide-react";
import { useState } from "react";
import { Redirect } from "wouter";
import { CheckYourMail } from "../../accounts/CheckYourMail";
import { HOME } from "../../accounts/destinations";
import { checkEmail, checkNewPassword, EmailField, NewPasswordField } from "../../accounts/fields";
import { useSession } from "../../accounts/session";
import { OidcButton } from "../../accounts/SignInPage";
import { call, tenantApi } from "../../api/clients";
import { useStorefront } from "../../brand/storefront";
import { TextLink } from "../../display/TextLink";
import { Form } from "../../forms/Form";
import { required, useApiForm } from "../../forms/useApiForm";
import { CardPage } from "../../shell/CardPage";
import { TermsCheckbox, useTermsRule } from "./terms";

const footer = (
  <>
    Have an account?{" "}
    <TextLink href="/sign-in" inline>
      Sign in
    </TextLink>
  </>
);

export default function SignUpPage() {
  const { user } = useSession();
  const { sign_up } = useStorefront();
  const [sentTo, setSentTo] = useState<string>();
  const form = useApiForm({
    initialValues: { name: "", email: "", password: "", organisation: "", accept_terms: false },
    validate: {
      name: required("Enter your name."),
      email: checkEmail,
      password: checkNewPassword,
      organisation: required("Name your organisation."),
      accept_terms: useTermsRule(),
    },
    submit: (body) => call(tenantApi.POST("/v1/sign-ups", { body })),
    onDone: (_, { email }) => setSentTo(email.trim()),
  });

  if (user) return <Redirect to={HOME} replace />;
  if (sentTo) {
    return (
      <CheckYourMail>
        Follow the link sent to <b>{sentTo}</b> to finish signing up.
      </CheckYourMail>
    );
  }
  if (sign_up === "closed") {
    const intro = "Ask the operator, or an admin of your organisation, to invite you.";
    return <CardPage icon={Lock} title="Accounts are by invitation" {...{ intro, footer }} />;
  }
  return (
    <CardPage
      title="Create an account"
      intro={sign_up === "approval" && "New accounts are approved before their first launch."}
      footer={footer}
    >
      <OidcButton next={HOME} />
      <Form form={form} submitLabel="Create account" wide>
        <TextInput label="Your name" autoComplete="name" {...form.getInputProps("name")} />
        <EmailField {...form.getInputProps("email")} />
        <NewPasswordField {...form.getInputProps("password")} />
        <TextInput
          label="Organisation"
          description="Your company or team, as invoices will name it."
          autoComplete="organization"
          {...form.getInputProps("organisation")}
        />
        <TermsCheckbox {...form.getInputProps("accept_terms", { type: "checkbox" })} />
      </Form>
    </CardPage>
  );
}
