// Asks for a link that resets a password.
import { useState } from "react";
import { call, sharedApi } from "../api/clients";
import { TextLink } from "../display/TextLink";
import { Form } from "../forms/Form";
import { useApiForm } from "../forms/useApiForm";
import { CardPage } from "../shell/CardPage";
import { CheckYourMail } from "./CheckYourMail";
import { checkEmail, EmailField } from "./fields";

export default function ForgottenPasswordPage() {
  const [sentTo, setSentTo] = useState<string>();
  const form = useApiForm({
    initialValues: { email: "" },
    validate: { email: checkEmail },
    submit: (body) => call(sharedApi.POST("/v1/password-resets", { body })),
    onDone: (_, { email }) => setSentTo(email.trim()),
  });
  if (sentTo) {
    return (
      <CheckYourMail>
        If <b>{sentTo}</b> has an account, a link to reset its password is on its way.
      </CheckYourMail>
    );
  }
  return (
    <CardPage
      title="Reset your password"
      intro="We will mail you a link to choose a new one."
      footer={<TextLink href="/sign-in">Back to sign in</TextLink>}
    >
      <Form form={form} submitLabel="Send link" wide>
        <EmailField {...form.getInputProps("email")} />
      </Form>
    </CardPage>
  );
}
