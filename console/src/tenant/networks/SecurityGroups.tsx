// The security groups, and what each lets in.
import { Plus, Shield } from "lucide-react";
import { useCan } from "../../accounts/session";
import { call, tenantApi } from "../../api/clients";
import { DataTable, TwoLines } from "../../display/DataTable";
import { actionsColumn } from "../../display/owned";
import { Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { DialogButton, ROW_BUTTON } from "../../forms/DialogButton";
import { DeleteButton } from "../../forms/rowButtons";
import { useOwnerColumn } from "../../members/owners";
import { useMayRunIn } from "../organisation/access";
import { useSecurityGroups } from "../queries";
import { GroupForm, type SecurityGroup } from "./GroupForm";
import { describeRule } from "./rules";

function Actions({ group, group: { id, name } }: { group: SecurityGroup }) {
  if (!useMayRunIn()(group.project)) return null;
  return (
    <>
      <DialogButton
        {...ROW_BUTTON}
        label="Edit rules"
        aria-label={`Edit rules of ${name}`}
        title={`Rules of ${name}`}
        dialogSize="xl"
      >
        {(close) => <GroupForm group={group} close={close} />}
      </DialogButton>
      <DeleteButton
        name={name}
        done="Security group deleted."
        action={() =>
          call(tenantApi.DELETE("/v1/security-groups/{id}", { params: { path: { id } } }))
        }
      >
        A group can be deleted only while no lease has it, and no other group’s rule names it.
      </DeleteButton>
    </>
  );
}

export function SecurityGroups() {
  const mayChange = useCan()("run_leases");
  const owner = useOwnerColumn();
  return (
    <Panel
      flush
      title="Security groups"
      description="Nothing comes in on a lease’s private network or public address unless a rule of one of its groups allows it."
      actions={
        mayChange && (
          <DialogButton
            variant="default"
            leftSection={<Plus size={16} />}
            label="New security group"
            title="New security group"
            dialogSize="xl"
          >
            {(close) => <GroupForm close={close} />}
          </DialogButton>
        )
      }
    >
      <Loaded query={useSecurityGroups()}>
        {(groups) => (
          <DataTable<SecurityGroup>
            label="Security groups"
            rows={groups}
            rowsAtATime={25}
            rowKey={({ id }) => id}
            empty={{ icon: Shield, title: "No security groups" }}
            columns={[
              { header: "Group", cell: ({ name }) => <TwoLines>{name}</TwoLines> },
              owner,
              {
                header: "Lets in",
                cell: ({ rules }) =>
                  rules.length === 0
                    ? "Nothing"
                    : rules.map((rule, index) => <div key={index}>{describeRule(rule)}</div>),
              },
              actionsColumn(mayChange && ((group: SecurityGroup) => <Actions group={group} />)),
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}
