// Finishes a sign-up, from the link in a mail.
import { useMutation } from "@tanstack/react-query";
import { Unlink } from "lucide-react";
import { useEffect } from "react";
import { useLocation } from "wouter";
import { HOME, useLinkToken } from "../../accounts/destinations";
import { PasswordField } from "../../accounts/fields";
import { adoptSession } from "../../accounts/session";
import { call, tenantApi } from "../../api/clients";
import { describeError, hasCode, hasStatus } from "../../api/problem";
import { Failed, Loading } from "../../display/states";
import { TextLink } from "../../display/TextLink";
import { Form } from "../../forms/Form";
import { required, useApiForm } from "../../forms/useApiForm";
import { CardPage } from "../../shell/CardPage";

export default function VerifyPage() {
  const token = useLinkToken();
  const [, navigate] = useLocation();

  async function verify(more: { password?: string }) {
    adoptSession(await call(tenantApi.POST("/v1/sign-ups/verify", { body: { token, ...more } })));
    navigate(HOME, { replace: true });
  }

  const { mutate, error } = useMutation({ mutationFn: verify });
  useEffect(() => mutate({}), [mutate]);
  const form = useApiForm({
    initialValues: { password: "" },
    validate: { password: required("Enter your password.") },
    submit: verify,
  });

  if (hasCode(error, "password_needed")) {
    return (
      <CardPage
        title="Confirm your password"
        intro="You signed up in another browser, so enter the password that you chose there."
      >
        <Form form={form} submitLabel="Finish signing up" wide>
          <PasswordField data-autofocus {...form.getInputProps("password")} />
        </Form>
      </CardPage>
    );
  }
  if (hasStatus(error, 400, 403, 404, 409)) {
    return (
      <CardPage
        icon={Unlink}
        title="This link does not work"
        intro={describeError(error)}
        footer={
          <>
            <TextLink href="/sign-in" inline>
              Sign in
            </TextLink>{" "}
            or{" "}
            <TextLink href="/sign-up" inline>
              sign up again
            </TextLink>
          </>
        }
      />
    );
  }
  return (
    <CardPage title="Verifying your address">
      {error ? <Failed error={error} retry={() => mutate({})} /> : <Loading />}
    </CardPage>
  );
}
