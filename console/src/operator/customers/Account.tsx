// What a customer is allowed: their quota, their support tier and outbound mail.
import { Checkbox, NativeSelect, SimpleGrid } from "@mantine/core";
import { call, operatorApi } from "../../api/clients";
import { useStorefront } from "../../brand/storefront";
import { Facts, Panel } from "../../display/Panel";
import { formatNumber } from "../../format/quantity";
import { FormButton } from "../../forms/FormButton";
import { describeHours } from "../../support/tiers";
import { Allowed } from "../controls/Allowed";
import { CHANGE } from "../controls/looks";
import { describeCap, QUOTA_RULES, QuotaFields, quotaOf, typedQuota } from "../controls/quota";
import { useTiers } from "../queries";
import { pathOf, type Customer } from "./customer";

function Quota({ customer, customer: { quota } }: { customer: Customer }) {
  const { currency } = useStorefront();
  const change = (
    <FormButton
      {...CHANGE}
      aria-label="Change quota"
      title={`Quota of ${customer.name}`}
      form={{
        initialValues: typedQuota(quota),
        validate: QUOTA_RULES,
        submit(typed) {
          const wanted = quotaOf(typed);
          const body = { ...wanted, no_spend_cap: wanted.spend_per_hour === null };
          return call(
            operatorApi.PATCH("/operator/v1/organisations/{org}/quota", {
              ...pathOf(customer),
              body,
            }),
          );
        },
      }}
      done={() => "The quota was changed."}
    >
      {(form) => <QuotaFields propsFor={form.getInputProps} />}
    </FormButton>
  );
  return (
    <Panel title="Quota" actions={<Allowed to="serve_customers">{change}</Allowed>}>
      <Facts
        facts={{
          "GPUs at once": formatNumber(quota.gpus),
          "Leases at once": formatNumber(quota.leases),
          "Spend cap": describeCap(quota, currency),
        }}
      />
    </Panel>
  );
}

function Service({ customer, customer: { support_tier, may_send_mail } }: { customer: Customer }) {
  const tiers = useTiers().data;
  const tier = tiers?.find(({ id }) => id === support_tier);
  const change = (
    <FormButton
      {...CHANGE}
      aria-label="Change service"
      title={`Service for ${customer.name}`}
      form={{
        initialValues: { support_tier, may_send_mail },
        submit: (body) =>
          call(
            operatorApi.PATCH("/operator/v1/organisations/{org}", { ...pathOf(customer), body }),
          ),
      }}
      done={() => "The service was changed."}
    >
      {(form) => (
        <>
          <NativeSelect
            label="Support tier"
            description="Tickets that are already open keep theirs."
            data={tiers?.map(({ id, name }) => ({ value: id, label: name })) ?? [support_tier]}
            data-autofocus
            {...form.getInputProps("support_tier")}
          />
          <Checkbox
            label="Allow outbound mail"
            description="Lets their pods connect to ports 25, 465 and 587. Spam from them would harm your addresses’ reputation."
            {...form.getInputProps("may_send_mail", { type: "checkbox" })}
          />
        </>
      )}
    </FormButton>
  );
  return (
    <Panel title="Service" actions={<Allowed to="serve_customers">{change}</Allowed>}>
      <Facts
        facts={{
          "Support tier": tier?.name ?? support_tier,
          "Covered hours": tier && describeHours(tier.hours),
          "Outbound mail": may_send_mail ? "Allowed" : "Blocked",
        }}
      />
    </Panel>
  );
}

export function Account({ customer }: { customer: Customer }) {
  return (
    <SimpleGrid cols={{ base: 1, md: 2 }} spacing="lg">
      <Quota customer={customer} />
      <Service customer={customer} />
    </SimpleGrid>
  );
}
