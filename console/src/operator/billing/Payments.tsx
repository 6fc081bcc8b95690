// Payments, with the recording of bank transfers and their refunds.
import { Text, TextInput } from "@mantine/core";
import { useCan } from "../../accounts/session";
import { call, operatorApi } from "../../api/clients";
import { PaymentTable, type Payment } from "../../billing/PaymentTable";
import { Panel } from "../../display/Panel";
import { useNow } from "../../display/When";
import { compare, negate, sum } from "../../format/decimal";
import { formatMoney } from "../../format/money";
import { ROW_BUTTON } from "../../forms/DialogButton";
import { FormButton } from "../../forms/FormButton";
import { MoneyInput } from "../../forms/MoneyInput";
import { positiveAmount } from "../../forms/rules";
import { required } from "../../forms/useApiForm";
import { PANEL_BUTTON } from "../controls/looks";
import { CustomerPicker } from "../customers/CustomerPicker";

function RecordTransfer({ org }: { org?: string }) {
  const today = new Date(useNow()).toISOString().slice(0, 10);
  return (
    <FormButton
      {...PANEL_BUTTON}
      label="Record a transfer"
      title="Record a bank transfer"
      submitLabel="Record"
      form={{
        initialValues: { org: org ?? "", amount: "", reference: "", received_at: today },
        validate: {
          org: required("Choose a customer."),
          amount: positiveAmount,
          reference: required("Enter the bank’s reference."),
          received_at: required("Enter a date."),
        },
        submit: ({ org, amount, reference, received_at: day }) =>
          call(
            operatorApi.POST("/operator/v1/organisations/{org}/payments", {
              params: { path: { org } },
              body: {
                amount: amount.trim(),
                reference: reference.trim(),
                received_at: day === today ? null : `${day}T12:00:00Z`,
              },
            }),
          ),
      }}
      done={({ amount, currency, customer }) =>
        `${formatMoney(amount, currency)} from ${customer} was recorded.`
      }
    >
      {(form) => (
        <>
          {!org && (
            <CustomerPicker
              label="Customer"
              placeholder="Search by name"
              {...form.getInputProps("org")}
            />
          )}
          <MoneyInput
            label="Amount"
            description="It pays the oldest open invoices. The rest becomes credit."
            data-autofocus={org ? true : undefined}
            {...form.getInputProps("amount")}
          />
          <TextInput
            label="Reference"
            description="From the bank statement. The same one is not taken twice."
            {...form.getInputProps("reference")}
          />
          <TextInput
            type="date"
            label="Received on"
            max={today}
            {...form.getInputProps("received_at")}
          />
        </>
      )}
    </FormButton>
  );
}

function RecordRefund({ payment }: { payment: Payment }) {
  const { id, method, state, customer, reference, currency } = payment;
  const left = sum([payment.amount, negate(payment.refunded)]);
  if (method !== "bank" || state !== "paid" || compare(left, "0") <= 0) return null;
  return (
    <FormButton
      {...ROW_BUTTON}
      label="Refund"
      aria-label={`Refund ${reference}`}
      title={`Record a refund to ${customer}`}
      submitLabel="Record refund"
      form={{
        initialValues: { amount: left },
        validate: { amount: positiveAmount },
        submit: ({ amount }) =>
          call(
            operatorApi.POST("/operator/v1/payments/{id}/refunds", {
              params: { path: { id } },
              body: { amount: amount.trim() },
            }),
          ),
      }}
      done={() => "The refund was recorded."}
    >
      {(form) => (
        <>
          <Text>
            This takes the amount out of their wallet. It moves no money: send that from your bank.
          </Text>
          <MoneyInput
            label="Amount"
            description={`Up to ${formatMoney(left, currency)}.`}
            data-autofocus
            {...form.getInputProps("amount")}
          />
        </>
      )}
    </FormButton>
  );
}

/** Everyone's, unless `org` is given. */
export function Payments({ org }: { org?: string }) {
  const mayChange = useCan()("manage_money");
  return (
    <Panel
      flush
      title="Payments"
      description="Refund a card payment in Stripe, and it shows here."
      actions={mayChange && <RecordTransfer org={org} />}
    >
      <PaymentTable
        org={org}
        pageSize={org ? 10 : 25}
        actions={mayChange ? (payment) => <RecordRefund payment={payment} /> : undefined}
      />
    </Panel>
  );
}
