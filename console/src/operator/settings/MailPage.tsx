// The outbox: what mail has been sent, and what waits.
import { Alert, Stack, Text } from "@mantine/core";
import { Mail as MailIcon, MailWarning, Send } from "lucide-react";
import { checkEmail, EmailField } from "../../accounts/fields";
import { useSession } from "../../accounts/session";
import { call, operatorApi, type Operator } from "../../api/clients";
import { sentence } from "../../api/problem";
import { useStorefront } from "../../brand/storefront";
import { StateBadge } from "../../display/badges";
import { CopyBlock, Mono } from "../../display/Copy";
import { TwoLines } from "../../display/DataTable";
import { PagedTable } from "../../display/PagedTable";
import { Facts, Panel } from "../../display/Panel";
import { When } from "../../display/When";
import { formatTime } from "../../format/time";
import { DialogButton, ROW_BUTTON } from "../../forms/DialogButton";
import { FormButton } from "../../forms/FormButton";
import { Page } from "../../shell/Page";
import { LIVE_MS } from "../queries";

type Mail = Operator<"Mail">;

function TestMail() {
  const { user } = useSession();
  return (
    <FormButton
      label="Send test mail"
      title="Send a test mail"
      submitLabel="Send"
      leftSection={<Send size={16} />}
      form={{
        initialValues: { email: user?.email ?? "" },
        validate: { email: checkEmail },
        submit: (body) => call(operatorApi.POST("/operator/v1/mail/test", { body })),
      }}
      done={({ to }) => `A test mail to ${to} is in the outbox.`}
    >
      {(form) => (
        <EmailField
          data-autofocus
          description="The outbox shows whether the mail server took it."
          {...form.getInputProps("email")}
        />
      )}
    </FormButton>
  );
}

function Read({ mail }: { mail: Mail }) {
  return (
    <DialogButton
      {...ROW_BUTTON}
      label="Read"
      aria-label={`Read ${mail.subject}`}
      title={mail.subject}
      dialogSize="lg"
    >
      {() => (
        <Stack>
          <Facts facts={{ To: mail.to, Written: formatTime(mail.created_at) }} />
          <Text dir="auto" style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
            {mail.text}
          </Text>
          {mail.link && <CopyBlock what="link" value={mail.link} />}
        </Stack>
      )}
    </DialogButton>
  );
}

function State({ progress: { state, attempts, last_error } }: Mail) {
  const shown =
    state === "delivered" ? "sent" : state === "waiting" && attempts > 0 ? "retrying" : state;
  const trouble = state !== "delivered" && last_error && sentence(last_error);
  return (
    <TwoLines under={trouble}>
      <StateBadge state={shown} />
    </TwoLines>
  );
}

export default function MailPage() {
  const { sends_mail } = useStorefront();
  return (
    <Page
      title="Mail"
      description="What this cloud has written to customers and staff."
      actions={<TestMail />}
    >
      {!sends_mail && (
        <Alert
          role="status"
          color="yellow"
          icon={<MailWarning size={18} />}
          title="No mail server is set up"
        >
          Mail waits here, where you can read it and pass its links on. To send it, fill in{" "}
          <Mono>[mail]</Mono> in <Mono>server.toml</Mono> and restart the server.
        </Alert>
      )}
      <Panel flush>
        <PagedTable
          label="Outbox"
          queryKey={["mail"]}
          load={(page) =>
            call(
              operatorApi.GET("/operator/v1/mail", {
                params: { query: { ...page, newest_first: true } },
              }),
            )
          }
          refreshMs={LIVE_MS}
          rowKey={({ id }) => id}
          empty={{
            icon: MailIcon,
            title: "No mail yet",
            text: "Verifications, invitations and notices appear here.",
          }}
          columns={[
            {
              header: "Mail",
              cell: ({ subject, to }) => <TwoLines under={`To ${to}`}>{subject}</TwoLines>,
            },
            { header: "State", cell: (mail) => <State {...mail} /> },
            sends_mail && {
              header: "Attempts",
              kind: "number",
              cell: ({ progress }) => progress.attempts,
            },
            { header: "Written", cell: ({ created_at }) => <When time={created_at} /> },
            !sends_mail && {
              header: "Actions",
              kind: "actions",
              cell: (mail) => mail.text && <Read mail={mail} />,
            },
          ]}
        />
      </Panel>
    </Page>
  );
}
