// A customer's people, and inviting another.
import { NativeSelect, Text } from "@mantine/core";
import { UserPlus, Users } from "lucide-react";
import { useState } from "react";
import { checkEmail, EmailField } from "../../accounts/fields";
import { useCan } from "../../accounts/session";
import { call, operatorApi, type Operator } from "../../api/clients";
import { StateBadge } from "../../display/badges";
import { TwoLines } from "../../display/DataTable";
import { PagedTable } from "../../display/PagedTable";
import { Panel } from "../../display/Panel";
import { ShownOnce } from "../../display/ShownOnce";
import { When } from "../../display/When";
import { humanise, plural } from "../../format/quantity";
import { DialogButton } from "../../forms/DialogButton";
import { Form } from "../../forms/Form";
import { useApiForm } from "../../forms/useApiForm";
import { TENANT_ROLES, type Role } from "../../members/roles";
import { RemoveSecondStep } from "../controls/RemoveSecondStep";
import { pathOf, type Customer } from "./customer";

function Invite({ customer, close }: { customer: Customer; close: () => void }) {
  const [sent, setSent] = useState<Operator<"MemberInvitation">>();
  const form = useApiForm({
    initialValues: { email: "", role: "owner" as Role },
    validate: { email: checkEmail },
    submit: ({ email, role }) =>
      call(
        operatorApi.POST("/operator/v1/organisations/{org}/invitations", {
          ...pathOf(customer),
          body: { email, access: { role, projects: {} } },
        }),
      ),
    onDone: setSent,
  });
  if (sent?.link) {
    return (
      <ShownOnce secret={sent.link} what="invitation link" close={close}>
        <Text c="dimmed">
          It is also in a mail to {sent.email}, who appears here on accepting it.
        </Text>
      </ShownOnce>
    );
  }
  return (
    <Form form={form} submitLabel="Send invitation" onCancel={close}>
      <EmailField data-autofocus autoComplete="off" {...form.getInputProps("email")} />
      <NativeSelect
        label="Role"
        description={TENANT_ROLES.find(({ role }) => role === form.values.role)?.description}
        data={TENANT_ROLES.map(({ role }) => ({ value: role, label: humanise(role) }))}
        {...form.getInputProps("role")}
      />
    </Form>
  );
}

function describeAccess({ role, projects }: Operator<"Access">): string {
  const count = Object.keys(projects).length;
  const inProjects = `in ${plural(count, "project")}`;
  if (!role) return `A role ${inProjects}`;
  return count > 0 ? `${humanise(role)}, and a role ${inProjects}` : humanise(role);
}

export function Members({ customer }: { customer: Customer }) {
  const mayChange = useCan()("administer_cloud");
  const org = customer.id;
  const invite = (
    <DialogButton
      label="Invite"
      title={`Invite someone to ${customer.name}`}
      leftSection={<UserPlus size={16} />}
    >
      {(close) => <Invite customer={customer} close={close} />}
    </DialogButton>
  );
  return (
    <Panel title="Members" flush actions={mayChange && invite}>
      <PagedTable
        label="Members"
        queryKey={["members", org]}
        load={(query) =>
          call(
            operatorApi.GET("/operator/v1/organisations/{org}/members", {
              params: { path: { org }, query },
            }),
          )
        }
        rowKey={({ id }) => id}
        empty={{
          icon: Users,
          title: "Nobody can sign in yet",
          text: "Invite an owner, who can then invite the others.",
        }}
        columns={[
          { header: "Name", cell: ({ name, email }) => <TwoLines under={email}>{name}</TwoLines> },
          { header: "Role", cell: ({ access }) => describeAccess(access) },
          {
            header: "Two-step",
            cell: ({ has_totp }) => (
              <StateBadge state={has_totp ? "enabled" : "off"} label={has_totp ? "On" : "Off"} />
            ),
          },
          { header: "Joined", cell: ({ created_at }) => <When time={created_at} /> },
          mayChange && {
            header: "Actions",
            kind: "actions",
            cell: (member) => (
              <RemoveSecondStep
                member={member}
                action={() =>
                  call(
                    operatorApi.POST("/operator/v1/organisations/{org}/members/{id}/remove-totp", {
                      params: { path: { org, id: member.id } },
                    }),
                  )
                }
              />
            ),
          },
        ]}
      />
    </Panel>
  );
}
