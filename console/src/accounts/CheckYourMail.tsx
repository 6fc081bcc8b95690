// What follows a form that sends a link by mail.
import { Alert } from "@mantine/core";
import { MailCheck } from "lucide-react";
import type { ReactNode } from "react";
import { useStorefront } from "../brand/storefront";
import { TextLink } from "../display/TextLink";
import { CardPage } from "../shell/CardPage";

export function CheckYourMail({ children }: { children: ReactNode }) {
  const { sends_mail } = useStorefront();
  return (
    <CardPage
      icon={MailCheck}
      title="Check your mail"
      intro={children}
      footer={<TextLink href="/sign-in">Back to sign in</TextLink>}
    >
      {!sends_mail && (
        <Alert color="blue" role="note">
          This cloud has no mail server, so the mail is in the operator console’s outbox.
        </Alert>
      )}
    </CardPage>
  );
}
