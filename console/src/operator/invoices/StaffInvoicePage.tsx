// One invoice, with the ways that staff can correct it.
import { Text, TextInput } from "@mantine/core";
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

function IssueCreditNote({ invoice: { id, number, subtotal, currency }, settlement }: Props) {
  const left = sum([subtotal, ...settlement.credit_notes.map((note) => negate(note.subtotal))]);
  if (compare(left, "0") <= 0) return null;
  return (
    <FormButton
      variant="default"
      label="Issue credit note"
      title={`Credit note for invoice ${number}`}
      submitLabel="Issue"
      form={{
        initialValues: { amount: "", reason: "" },
        validate: { amount: unlessEmpty(positiveAmount), reason: required("Give a reason.") },
        submit: ({ amount, reason }) =>
          call(
            operatorApi.POST("/operator/v1/invoices/{id}/credit-notes", {
              params: { path: { id } },
              body: { amount: orNull(amount), reason: reason.trim() },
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
