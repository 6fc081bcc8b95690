// When to be warned of low credit, and the budget of projects that have none.
import { NativeSelect } from "@mantine/core";
import { useCan } from "../../accounts/session";
import { call, tenantApi, type Tenant } from "../../api/clients";
import { useStorefront } from "../../brand/storefront";
import { Facts, Panel } from "../../display/Panel";
import { TextLink } from "../../display/TextLink";
import { formatMoney } from "../../format/money";
import { formatSpan, secondsOf } from "../../format/time";
import { FormButton } from "../../forms/FormButton";
import { MoneyInput } from "../../forms/MoneyInput";
import { amount, orNull, unlessEmpty } from "../../forms/rules";

const WARNINGS = ["0s", "1h", "6h", "12h", "1d", "3d", "7d", "14d"];

function describeWarning(before: string): string {
  return secondsOf(before) === 0 ? "Never" : `When under ${formatSpan(before)} is left`;
}

export function Alerts({ alerts }: { alerts: Tenant<"BillingAlerts"> }) {
  const { currency } = useStorefront();
  const { warn_before, default_budget } = alerts;
  const warnings = [...new Set([...WARNINGS, warn_before])]
    .sort((a, b) => secondsOf(a) - secondsOf(b))
    .map((value) => ({ value, label: describeWarning(value) }));
  return (
    <Panel
      title="Warnings and budgets"
      actions={
        useCan()("pay") && (
          <FormButton
            variant="default"
            size="xs"
            label="Edit"
            aria-label="Edit warnings and budgets"
            title="Warnings and budgets"
            submitLabel="Save"
            done={() => "Warnings and budgets saved."}
            form={{
              initialValues: { warn_before, default_budget: default_budget ?? "" },
              validate: { default_budget: unlessEmpty(amount) },
              submit: (draft) =>
                call(
                  tenantApi.PUT("/v1/billing/alerts", {
                    body: { ...draft, default_budget: orNull(draft.default_budget) },
                  }),
                ),
            }}
          >
            {(form) => (
              <>
                <NativeSelect
                  data-autofocus
                  label="Warn of low credit"
                  description="At the rate that your leases are spending."
                  data={warnings}
                  {...form.getInputProps("warn_before")}
                />
                <MoneyInput
                  label="Default budget"
                  description="For each project that has none of its own: for a month, before tax. Leave it empty for none."
                  {...form.getInputProps("default_budget")}
                />
              </>
            )}
          </FormButton>
        )
      }
    >
      <Facts
        facts={{
          "Low credit": describeWarning(warn_before),
          "Default budget": (
            <>
              {default_budget ? `${formatMoney(default_budget, currency)} a month` : "None"}
              <div>
                <TextLink href="/projects">Each project’s budget</TextLink>
              </div>
            </>
          ),
        }}
      />
    </Panel>
  );
}
