// A customer's promotional credit, and granting it.
import { TextInput } from "@mantine/core";
import { Gift } from "lucide-react";
import { call, operatorApi } from "../../api/clients";
import { useStorefront } from "../../brand/storefront";
import { TwoLines } from "../../display/DataTable";
import { PagedTable } from "../../display/PagedTable";
import { Panel } from "../../display/Panel";
import { useNow } from "../../display/When";
import { formatMoney } from "../../format/money";
import { formatTime } from "../../format/time";
import { FormButton } from "../../forms/FormButton";
import { MoneyInput } from "../../forms/MoneyInput";
import { orNull, positiveAmount } from "../../forms/rules";
import { Allowed } from "../controls/Allowed";
import { PANEL_BUTTON } from "../controls/looks";
import { futureTime } from "../controls/rules";
import { TimeInput, timeOf, typedTime } from "../controls/TimeInput";
import { pathOf, type Customer } from "./customer";

const USUAL_LIFE_MS = 30 * 86_400_000;

function Grant({ customer }: { customer: Customer }) {
  const now = useNow();
  return (
    <FormButton
      {...PANEL_BUTTON}
      label="Grant promotional credit"
      title={`Promotional credit for ${customer.name}`}
      submitLabel="Grant"
      form={{
        initialValues: { amount: "", expires_at: typedTime(now + USUAL_LIFE_MS), note: "" },
        validate: { amount: positiveAmount, expires_at: futureTime },
        submit: ({ amount, expires_at, note }) =>
          call(
            operatorApi.POST("/operator/v1/organisations/{org}/credits", {
              ...pathOf(customer),
              body: { amount: amount.trim(), expires_at: timeOf(expires_at), note: orNull(note) },
            }),
          ),
      }}
      done={({ amount, currency }) => `${formatMoney(amount, currency)} was granted.`}
    >
      {(form) => (
        <>
          <MoneyInput label="Amount" data-autofocus {...form.getInputProps("amount")} />
          <TimeInput
            label="Expires"
            description="What is unspent then is lost."
            {...form.getInputProps("expires_at")}
          />
          <TextInput
            label="Note"
            description="Optional. The customer can read it."
            {...form.getInputProps("note")}
          />
        </>
      )}
    </FormButton>
  );
}

export function Promotions({ customer, customer: { id: org } }: { customer: Customer }) {
  const { currency } = useStorefront();
  return (
    <Panel
      flush
      title="Promotional credit"
      description="It is spent first, and taken off invoices."
      actions={
        <Allowed to="manage_money">
          <Grant customer={customer} />
        </Allowed>
      }
    >
      <PagedTable
        label="Promotional credit"
        queryKey={["promotions", org]}
        load={(page) =>
          call(
            operatorApi.GET("/operator/v1/organisations/{org}/promotions", {
              params: { path: { org }, query: { ...page, newest_first: true } },
            }),
          )
        }
        pageSize={10}
        rowKey={({ id }) => id}
        empty={{ icon: Gift, title: "No promotional credit" }}
        columns={[
          {
            header: "Granted",
            cell: ({ amount, note }) => (
              <TwoLines under={note}>{formatMoney(amount, currency)}</TwoLines>
            ),
          },
          { header: "Expires", cell: ({ expires_at }) => formatTime(expires_at) },
          {
            header: "Not yet on an invoice",
            kind: "number",
            cell: ({ remaining, spent }) =>
              spent ? "Used up or expired" : formatMoney(remaining, currency),
          },
        ]}
      />
    </Panel>
  );
}
