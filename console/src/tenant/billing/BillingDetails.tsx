// Who invoices are made out to, and the taxes that follow from it.
import { Stack, Text } from "@mantine/core";
import { useCan, useSession } from "../../accounts/session";
import { call, tenantApi, type Tenant } from "../../api/clients";
import { legalDetailsOf, legalDraftOf, LegalDetailsFields } from "../../billing/LegalDetailsFields";
import { Party } from "../../billing/Party";
import { describeTax } from "../../billing/taxes";
import { Facts, Panel } from "../../display/Panel";
import { FormButton } from "../../forms/FormButton";
import { AskTheOperator } from "../tickets/AskTheOperator";

export function BillingDetails({ account }: { account: Tenant<"BillingAccount"> }) {
  const { details, taxes, contract } = account;
  const knownAs = useSession().organisation?.name ?? "";
  const applied = taxes.map((tax) => <div key={tax.jurisdiction}>{describeTax(tax)}</div>);
  return (
    <Panel
      title="Billing details"
      actions={
        useCan()("pay") && (
          <FormButton
            variant="default"
            size="xs"
            label="Edit"
            aria-label="Edit billing details"
            title="Billing details"
            dialogSize="lg"
            submitLabel="Save"
            done={() => "Billing details saved."}
            form={{
              initialValues: legalDraftOf(details),
              submit: (draft) =>
                call(tenantApi.PUT("/v1/billing/details", { body: legalDetailsOf(draft) })),
            }}
          >
            {(form) => (
              <>
                <LegalDetailsFields form={form} />
                <Text size="xs" c="dimmed">
                  Invoices that are already issued do not change.
                  {contract.tax_id_checked && " A new tax id or country has to be checked again."}
                </Text>
              </>
            )}
          </FormButton>
        )
      }
    >
      <Stack gap="sm">
        <Party party="buyer" details={details} knownAs={knownAs} />
        <Facts
          facts={{
            Taxes: contract.tax_exemption
              ? `Exempt: ${contract.tax_exemption}`
              : applied.length > 0
                ? applied
                : "None",
          }}
        />
        {details.tax_id && !contract.tax_id_checked && taxes.length > 0 && (
          <Text size="xs" c="dimmed">
            Reverse charge, where it applies, needs your tax id to be checked. For that,{" "}
            <AskTheOperator />.
          </Text>
        )}
      </Stack>
    </Panel>
  );
}
