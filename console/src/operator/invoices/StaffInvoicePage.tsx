// One invoice, with the ways that staff can correct it.
import { NativeSelect, Text, TextInput } from "@mantine/core";
import { call, operatorApi, type Operator } from "../../api/clients";
import InvoicePage from "../../billing/InvoicePage";
import { compare, negate, sum } from "../../format/decimal";
import { formatMoney } from "../../format/money";
import { ConfirmButton } from "../../forms/ConfirmButton";
import { FormButton } from "../../forms/FormButton";
import { MoneyInput } from "../../forms/MoneyInput";
import { orNull, positiveAmount, unlessEmpty } from "../../forms/rules";
import { required } from "../../forms/useApiForm";
import { Allowed } from "../controls/Allowed";

interface Props {
  invoice: Operator<"Invoice">;
  settlement: Operator<"Settlement">;
}

const isDisputed = ({ dispute }: Props["settlement"]) => dispute !== null && !dispute.closed_at;

/** An order on a supplier's node has the listing's id as its offer. */
function suppliedLeases({ lines }: Props["invoice"]) {
  const names = new Map<string, string>();
  for (const { lease, lease_name, offer } of lines)
    if (lease && offer?.startsWith("listing-")) names.set(lease, lease_name ?? lease);
  return [...names].map(([value, name]) => ({ value, label: `The supplier of ${name}` }));
}

function IssueCreditNote({ invoice, settlement }: Props) {
  const { id, number, subtotal, currency } = invoice;
  const supplied = suppliedLeases(invoice);
  const left = sum([subtotal, ...settlement.credit_notes.map((note) => negate(note.subtotal))]);
  if (compare(left, "0") <= 0) return null;
  return (
    <FormButton
      variant="default"
      label="Issue credit note"
      title={`Credit note for invoice ${number}`}
      submitLabel="Issue"
      form={{
        initialValues: { amount: "", reason: "", at_expense_of: "" },
        validate: { amount: unlessEmpty(positiveAmount), reason: required("Give a reason.") },
        submit: ({ amount, reason, at_expense_of }) =>
          call(
            operatorApi.POST("/operator/v1/invoices/{id}/credit-notes", {
              params: { path: { id } },
              body: {
                amount: orNull(amount),
                reason: reason.trim(),
                at_expense_of: orNull(at_expense_of),
              },
            }),
          ),
      }}
      done={(note) =>
        `Credit note CN-${note.number} was issued for ${formatMoney(note.total, currency)}.`
      }
    >
      {(form) => (
        <>
          <Text>
            It pays what is due on this invoice, and the rest goes to the customer’s wallet. It
            cannot be changed. {isDisputed(settlement) && "It also closes the dispute."}
          </Text>
          <MoneyInput
            label="Amount before tax"
            description={`Leave it empty for all of the ${formatMoney(left, currency)} not yet credited. Tax is added.`}
            data-autofocus
            {...form.getInputProps("amount")}
          />
          <TextInput
            label="Reason"
            description="It is printed on the credit note."
            {...form.getInputProps("reason")}
          />
          {supplied.length > 0 && (
            <NativeSelect
              label="At the expense of"
              description="A supplier bears no more than it has earned from the lease."
              data={[{ value: "", label: "You, the operator" }, ...supplied]}
              {...form.getInputProps("at_expense_of")}
            />
          )}
        </>
      )}
    </FormButton>
  );
}

function CloseDispute({ invoice: { id, number }, settlement }: Props) {
  if (!isDisputed(settlement)) return null;
  return (
    <ConfirmButton
      variant="default"
      label="Close dispute"
      title={`Close the dispute of invoice ${number}?`}
      done="The dispute was closed."
      action={() =>
        call(operatorApi.DELETE("/operator/v1/invoices/{id}/dispute", { params: { path: { id } } }))
      }
    >
      The invoice stands, with nothing credited, and cannot be disputed again. Tell the customer why
      on its ticket.
    </ConfirmButton>
  );
}

export default function StaffInvoicePage() {
  return (
    <InvoicePage
      actions={(invoice, settlement) => (
        <Allowed to="manage_money">
          <IssueCreditNote {...{ invoice, settlement }} />
          <CloseDispute {...{ invoice, settlement }} />
        </Allowed>
      )}
    />
  );
}
