// Sets a new password, from the link in a mail.
import { Button } from "@mantine/core";
import { CircleCheck } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { call, sharedApi } from "../api/clients";
import { TextLink } from "../display/TextLink";
import { Form } from "../forms/Form";
import { useApiForm } from "../forms/useApiForm";
import { CardPage } from "../shell/CardPage";
import { useLinkToken } from "./destinations";
import { checkNewPassword, NewPasswordField } from "./fields";

export default function ResetPage() {
  const token = useLinkToken();
  const [done, setDone] = useState(false);
  const form = useApiForm({
    initialValues: { password: "" },
    validate: { password: checkNewPassword },
    submit: ({ password }) =>
      call(sharedApi.POST("/v1/password-resets/complete", { body: { token, password } })),
    onDone: () => setDone(true),
  });
  if (done) {
    return (
      <CardPage icon={CircleCheck} title="Password changed" intro="Sign in with the new one.">
        <Button component={Link} href="/sign-in">
          Sign in
        </Button>
      </CardPage>
    );
  }
  return (
    <CardPage
      title="Choose a new password"
      footer={<TextLink href="/forgotten-password">Ask for a new link</TextLink>}
    >
      <Form form={form} submitLabel="Set password" wide>
        <NewPasswordField label="New password" {...form.getInputProps("password")} />
      </Form>
    </CardPage>
  );
}
