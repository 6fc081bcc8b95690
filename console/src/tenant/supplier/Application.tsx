// The form that applies to be a supplier, and that later changes where payouts go.
import { Text, TextInput } from "@mantine/core";
import { useCan, useSession } from "../../accounts/session";
import { call, tenantApi } from "../../api/clients";
import { Columns, Facts, Panel } from "../../display/Panel";
import { Form } from "../../forms/Form";
import { orNull } from "../../forms/rules";
import { announce } from "../../forms/useAction";
import { required, useApiForm } from "../../forms/useApiForm";
import { VERBATIM } from "../../forms/verbatim";
import { named } from "../NameField";
import type { Supplier } from "./queries";
import { TermsPanel } from "./TermsPanel";

interface Props {
  supplier: Supplier | null;
}

function ApplicationForm({ supplier }: Props) {
  const organisation = useSession().organisation?.name ?? "";
  const { name = "", account = "", bank_code } = supplier?.payee ?? {};
  const form = useApiForm({
    initialValues: {
      name: supplier?.name ?? organisation,
      payee: { name, account, bank_code: bank_code ?? "" },
    },
    validate: {
      name: named,
      payee: { name: named, account: required("Enter an IBAN or an account number.") },
    },
    submit: ({ name, payee }) =>
      call(
        tenantApi.PUT("/v1/supplier", {
          body: {
            name: name.trim(),
            payee: {
              name: payee.name.trim(),
              account: payee.account.trim(),
              bank_code: orNull(payee.bank_code),
            },
          },
        }),
      ),
    onDone: () => announce(supplier ? "Saved." : "Your application has been sent."),
  });
  return (
    <Form form={form} submitLabel={supplier ? "Save" : "Apply"}>
      <TextInput
        label="Supplier name"
        description="As buyers see it. It cannot be changed after approval."
        readOnly={supplier !== null && supplier.state !== "pending"}
        {...form.getInputProps("name")}
      />
      <TextInput label="Account holder" {...form.getInputProps("payee.name")} />
      <TextInput
        label="IBAN or account number"
        description="Payouts are sent here."
        {...VERBATIM}
        {...form.getInputProps("payee.account")}
      />
      <TextInput
        label="Bank code"
        description="A BIC, a routing number or a sort code. An IBAN needs none."
        {...VERBATIM}
        {...form.getInputProps("payee.bank_code")}
      />
    </Form>
  );
}

export function Application({ supplier }: Props) {
  const mayChange = useCan()("administer");
  return (
    <Columns aside={<TermsPanel takeRate={supplier?.take_rate} />}>
      <Panel
        title={supplier ? "Your details" : "Apply to be a supplier"}
        description={
          !supplier &&
          "Once the operator approves, you add your nodes, have them verified and set your prices."
        }
      >
        {mayChange ? (
          <ApplicationForm supplier={supplier} />
        ) : supplier ? (
          <Facts
            facts={{
              "Supplier name": supplier.name,
              "Account holder": supplier.payee.name,
              Account: supplier.payee.account,
              "Bank code": supplier.payee.bank_code,
            }}
          />
        ) : (
          <Text c="dimmed">An owner or an admin of this organisation can apply.</Text>
        )}
      </Panel>
    </Columns>
  );
}
