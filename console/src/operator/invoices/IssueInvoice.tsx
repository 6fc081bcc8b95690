// Issues an invoice now.
import { Text } from "@mantine/core";
import { useLocation } from "wouter";
import { useCan } from "../../accounts/session";
import { call, operatorApi } from "../../api/clients";
import { FormButton } from "../../forms/FormButton";
import { required } from "../../forms/useApiForm";
import { CustomerPicker } from "../customers/CustomerPicker";

/** With no `org`, it asks for the customer. */
export function IssueInvoice({ org }: { org?: string }) {
  const [, navigate] = useLocation();
  if (!useCan()("manage_money")) return null;
  return (
    <FormButton
      label="Issue invoice"
      title="Issue an invoice"
      submitLabel="Issue"
      form={{
        initialValues: { org: org ?? "" },
        validate: { org: required("Choose a customer.") },
        fieldFor: { nothing_to_invoice: "org" },
        submit: (body) => call(operatorApi.POST("/operator/v1/invoices", { body })),
        onDone: ({ id }) => navigate(`/invoices/${id}`),
      }}
      done={({ number }) => `Invoice ${number} was issued.`}
    >
      {(form) => (
        <>
          <Text>
            It covers all charges since the last invoice, running leases included. It is signed and
            sent to the customer, and cannot be changed.
          </Text>
          {!org && (
            <CustomerPicker
              label="Customer"
              placeholder="Search by name"
              {...form.getInputProps("org")}
            />
          )}
        </>
      )}
    </FormButton>
  );
}
