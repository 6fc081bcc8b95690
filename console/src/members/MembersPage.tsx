// An organisation's members, or the operator's staff, and those who are invited.
import { Group, Text } from "@mantine/core";
import { MailPlus, UserPlus, Users } from "lucide-react";
import { useState, type ReactNode } from "react";
import { checkEmail, EmailField } from "../accounts/fields";
import { useCan, useSession } from "../accounts/session";
import { call, isOperatorConsole, sharedApi, type Tenant } from "../api/clients";
import { useStorefront } from "../brand/storefront";
import { StateBadge } from "../display/badges";
import { TwoLines } from "../display/DataTable";
import { PagedTable } from "../display/PagedTable";
import { Panel } from "../display/Panel";
import { ShownOnce } from "../display/ShownOnce";
import { When } from "../display/When";
import { ConfirmButton } from "../forms/ConfirmButton";
import { DialogButton, ROW_BUTTON } from "../forms/DialogButton";
import { Form } from "../forms/Form";
import { announce } from "../forms/useAction";
import { useApiForm } from "../forms/useApiForm";
import { Page } from "../shell/Page";
import { AccessField, AccessSummary, checkAccess } from "./AccessField";
import type { Access } from "./roles";

type Member = Tenant<"Member">;

const TITLE = isOperatorConsole ? "Staff" : "Members";

function Invite({ close }: { close: () => void }) {
  const { sends_mail } = useStorefront();
  const [link, setLink] = useState<string>();
  const access: Access = { role: isOperatorConsole ? "support" : "member", projects: {} };
  const form = useApiForm({
    initialValues: { email: "", access },
    validate: { email: checkEmail, access: checkAccess },
    submit: (body) => call(sharedApi.POST("/v1/invitations", { body })),
    onDone(invitation) {
      if (invitation.link) return setLink(invitation.link);
      announce(`Invited ${invitation.email}.`);
      close();
    },
  });
  if (link) return <ShownOnce secret={link} what="invitation link" close={close} />;
  return (
    <Form form={form} submitLabel="Send invitation" onCancel={close}>
      <EmailField data-autofocus autoComplete="off" {...form.getInputProps("email")} />
      <AccessField {...form.getInputProps("access")} />
      {!sends_mail && (
        <Text c="dimmed" size="xs">
          This cloud has no mail server, so the invitation will be in the operator console’s outbox.
        </Text>
      )}
    </Form>
  );
}

function ChangeAccess({ member, close }: { member: Member; close: () => void }) {
  const form = useApiForm({
    initialValues: { access: member.access },
    validate: { access: checkAccess },
    fieldFor: { role: "access", projects: "access" },
    submit: ({ access }) =>
      call(
        sharedApi.PUT("/v1/members/{id}/access", {
          params: { path: { id: member.id } },
          body: access,
        }),
      ),
    onDone() {
      announce("Role changed.");
      close();
    },
  });
  return (
    <Form form={form} submitLabel="Save" onCancel={close}>
      <AccessField {...form.getInputProps("access")} />
    </Form>
  );
}

function MemberActions({ member, children }: { member: Member; children: ReactNode }) {
  const { access, user } = useSession();
  if (member.access.role === "owner" && access.role !== "owner") return null;
  return (
    <Group gap={4} justify="flex-end" wrap="nowrap">
      {children}
      <DialogButton {...ROW_BUTTON} label="Change role" title={`Role of ${member.name}`}>
        {(close) => <ChangeAccess member={member} close={close} />}
      </DialogButton>
      <ConfirmButton
        {...ROW_BUTTON}
        danger
        label="Remove"
        title={`Remove ${member.name}?`}
        done="Removed."
        action={() =>
          call(sharedApi.DELETE("/v1/members/{id}", { params: { path: { id: member.id } } }))
        }
      >
        {member.user === user?.id ? "You lose your own access" : `${member.email} loses access`} at
        once.
        {!isOperatorConsole &&
          " Leases keep running, and saved SSH keys keep working until you remove them."}
      </ConfirmButton>
    </Group>
  );
}

function Invitations() {
  return (
    <Panel title="Invitations" flush>
      <PagedTable
        label="Invitations"
        queryKey={["invitations"]}
        load={(query) => call(sharedApi.GET("/v1/invitations", { params: { query } }))}
        rowKey={({ id }) => id}
        empty={{ icon: MailPlus, title: "No invitations are waiting" }}
        columns={[
          { header: "Email", cell: ({ email }) => <TwoLines>{email}</TwoLines> },
          { header: "Role", cell: ({ access }) => <AccessSummary access={access} /> },
          { header: "Expires", cell: ({ expires_at }) => <When time={expires_at} /> },
          {
            header: "Actions",
            kind: "actions",
            cell: ({ id, email }) => (
              <ConfirmButton
                {...ROW_BUTTON}
                danger
                label="Withdraw"
                title="Withdraw this invitation?"
                done="Invitation withdrawn."
                action={() =>
                  call(sharedApi.DELETE("/v1/invitations/{id}", { params: { path: { id } } }))
                }
              >
                The link sent to {email} will stop working.
              </ConfirmButton>
            ),
          },
        ]}
      />
    </Panel>
  );
}

export default function MembersPage({
  moreActions,
}: {
  moreActions?: (member: Member) => ReactNode;
}) {
  const { user } = useSession();
  const administers = useCan()(isOperatorConsole ? "administer_cloud" : "administer");
  return (
    <Page
      title={TITLE}
      description={
        isOperatorConsole
          ? "The people who run this cloud."
          : "The people in your organisation, and what each may do."
      }
      actions={
        administers && (
          <DialogButton label="Invite" title="Invite someone" leftSection={<UserPlus size={16} />}>
            {(close) => <Invite close={close} />}
          </DialogButton>
        )
      }
    >
      <Panel flush>
        <PagedTable
          label={TITLE}
          queryKey={["members"]}
          load={(query) => call(sharedApi.GET("/v1/members", { params: { query } }))}
          rowKey={({ id }) => id}
          empty={{
            icon: Users,
            title: "Nobody yet",
            text: "Invite someone by their email address.",
          }}
          columns={[
            {
              header: "Name",
              cell: (member) => (
                <TwoLines under={member.email}>
                  {member.name}
                  {member.user === user?.id && " (you)"}
                </TwoLines>
              ),
            },
            { header: "Role", cell: ({ access }) => <AccessSummary access={access} /> },
            {
              header: "Two-step",
              cell: ({ has_totp }) => (
                <StateBadge state={has_totp ? "enabled" : "off"} label={has_totp ? "On" : "Off"} />
              ),
            },
            { header: "Joined", cell: ({ created_at }) => <When time={created_at} /> },
            administers && {
              header: "Actions",
              kind: "actions",
              cell: (member) => (
                <MemberActions member={member}>{moreActions?.(member)}</MemberActions>
              ),
            },
          ]}
        />
      </Panel>
      {administers && <Invitations />}
    </Page>
  );
}
