// One invoice, with the customer's ways to pay it and to dispute it.
import { Button, Text, Textarea } from "@mantine/core";
import { Link } from "wouter";
import { useCan } from "../../accounts/session";
import { call, tenantApi, type Tenant } from "../../api/clients";
import InvoiceScreen from "../../billing/InvoicePage";
import { isZero } from "../../format/decimal";
import { FormButton } from "../../forms/FormButton";
import { required } from "../../forms/useApiForm";

function Dispute({ invoice: { id, number } }: { invoice: Tenant<"Invoice"> }) {
  return (
    <FormButton
      variant="default"
      label="Dispute"
      title={`Dispute invoice ${number}`}
      submitLabel="Open dispute"
      done={() => "The dispute is open, and has a ticket."}
      form={{
        initialValues: { reason: "" },
        validate: { reason: required("Say what is wrong with it.") },
        submit: (body) =>
          call(tenantApi.POST("/v1/invoices/{id}/dispute", { params: { path: { id } }, body })),
      }}
    >
      {(form) => (
        <>
          <Text>
            This opens a ticket. An invoice never changes, so a correction comes as a credit note.
            Each invoice can be disputed once.
          </Text>
          <Textarea
            data-autofocus
            label="What is wrong"
            rows={5}
            resize="vertical"
            {...form.getInputProps("reason")}
          />
        </>
      )}
    </FormButton>
  );
}

export default function InvoicePage() {
  const pays = useCan()("pay");
  return (
    <InvoiceScreen
      actions={(invoice, { dispute, amount_due }) =>
        pays && (
          <>
            {!dispute && <Dispute invoice={invoice} />}
            {!isZero(amount_due) && (
              <Button component={Link} href={`/billing?amount=${amount_due}`}>
                Pay
              </Button>
            )}
          </>
        )
      }
    />
  );
}
