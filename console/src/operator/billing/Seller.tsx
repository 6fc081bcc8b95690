// Who invoices are from, and how to pay them by transfer.
import { Textarea } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { call, operatorApi, type Operator } from "../../api/clients";
import { legalDetailsOf, LegalDetailsFields, legalDraftOf } from "../../billing/LegalDetailsFields";
import { Party } from "../../billing/Party";
import { useStorefront } from "../../brand/storefront";
import { Facts, Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { FormButton } from "../../forms/FormButton";
import { orNull } from "../../forms/rules";
import { Allowed } from "../controls/Allowed";
import { CHANGE } from "../controls/looks";

function ChangeSeller({ seller }: { seller: Operator<"Seller"> }) {
  const details = legalDraftOf(seller.details);
  return (
    <FormButton
      {...CHANGE}
      aria-label="Change seller"
      title="Seller"
      dialogSize="lg"
      form={{
        initialValues: { details, bank_details: seller.bank_details ?? "" },
        fieldFor: Object.fromEntries(Object.keys(details).map((name) => [name, `details.${name}`])),
        submit: ({ details, bank_details }) =>
          call(
            operatorApi.PUT("/operator/v1/seller", {
              body: { details: legalDetailsOf(details), bank_details: orNull(bank_details) },
            }),
          ),
      }}
      done={() => "The seller’s details were saved."}
    >
      {(form) => (
        <>
          <LegalDetailsFields form={form} path="details" party="seller" />
          <Textarea
            label="Bank details"
            description="How to pay you by transfer. Customers see it, and invoices print it."
            rows={3}
            resize="vertical"
            {...form.getInputProps("bank_details")}
          />
        </>
      )}
    </FormButton>
  );
}

export function Seller() {
  const { brand } = useStorefront();
  const query = useQuery({
    queryKey: ["seller"],
    queryFn: () => call(operatorApi.GET("/operator/v1/seller")),
  });
  return (
    <Panel
      title="Seller"
      description="Printed on the invoices that are issued from now on."
      actions={
        <Allowed to="manage_money">{query.data && <ChangeSeller seller={query.data} />}</Allowed>
      }
    >
      <Loaded query={query}>
        {({ details, bank_details }) => (
          <Facts
            facts={{
              "Invoices are from": <Party details={details} knownAs={brand.name} party="seller" />,
              "Bank details": (
                <span style={{ whiteSpace: "pre-line" }}>{bank_details ?? "Not given"}</span>
              ),
            }}
          />
        )}
      </Loaded>
    </Panel>
  );
}
