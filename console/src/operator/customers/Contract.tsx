// The terms that a customer buys on, which only staff can set.
import { Checkbox, NativeSelect, SimpleGrid, TextInput } from "@mantine/core";
import { call, operatorApi, type Operator } from "../../api/clients";
import { describeTax } from "../../billing/taxes";
import { useStorefront } from "../../brand/storefront";
import { Facts } from "../../display/Panel";
import { isZero } from "../../format/decimal";
import { formatMoney } from "../../format/money";
import { humanise, plural } from "../../format/quantity";
import { FormButton } from "../../forms/FormButton";
import { MoneyInput } from "../../forms/MoneyInput";
import { amount, wholeNumber } from "../../forms/rules";
import { CHANGE } from "../controls/looks";
import { PercentInput } from "../controls/PercentInput";
import { percentage } from "../controls/rules";
import { pathOf, type Customer } from "./customer";

type Account = Operator<"BillingAccount">;

const MODES = [
  { value: "prepaid", label: "Prepaid: leases stop when the credit runs out" },
  { value: "postpaid", label: "Postpaid: invoices are paid afterwards" },
];

const USES: Record<Account["contract"]["use"], string> = {
  customer: "A customer",
  internal: "Your own work",
  maintenance: "Your own maintenance",
};

export function ChangeContract({ customer, account }: { customer: Customer; account: Account }) {
  const { contract, details } = account;
  return (
    <FormButton
      {...CHANGE}
      aria-label="Change contract"
      title={`Contract with ${customer.name}`}
      dialogSize="lg"
      form={{
        initialValues: {
          ...contract,
          due_days: String(contract.due_days),
          tax_exemption: contract.tax_exemption ?? "",
        },
        validate: {
          credit_limit: (text, { mode }) => (mode === "postpaid" ? amount(text) : null),
          due_days: (text, { mode }) => (mode === "postpaid" ? wholeNumber(text) : null),
          discount: percentage,
        },
        submit: ({ credit_limit, due_days, discount, tax_exemption, ...chosen }) =>
          call(
            operatorApi.PATCH("/operator/v1/organisations/{org}/contract", {
              ...pathOf(customer),
              body: {
                ...chosen,
                ...(chosen.mode === "postpaid" && {
                  credit_limit: credit_limit.trim(),
                  due_days: Number(due_days),
                }),
                discount: discount.trim(),
                tax_exemption: tax_exemption.trim(),
              },
            }),
          ),
      }}
      done={() => "The contract was changed."}
    >
      {(form) => (
        <>
          <NativeSelect
            label="Payment"
            data={MODES}
            data-autofocus
            {...form.getInputProps("mode")}
          />
          {form.values.mode === "postpaid" && (
            <SimpleGrid cols={2}>
              <MoneyInput
                label="Credit limit"
                description="It is withdrawn if an invoice stays overdue."
                {...form.getInputProps("credit_limit")}
              />
              <TextInput
                label="Days to pay"
                inputMode="numeric"
                {...form.getInputProps("due_days")}
              />
            </SimpleGrid>
          )}
          <SimpleGrid cols={{ base: 1, xs: 2 }}>
            <PercentInput
              label="Discount"
              description="Off public offers, for what is ordered from now on."
              {...form.getInputProps("discount")}
            />
            <NativeSelect
              label="The account is for"
              description="Your own leases are free, and never count as paid occupancy."
              data={Object.entries(USES).map(([value, label]) => ({ value, label }))}
              {...form.getInputProps("use")}
            />
          </SimpleGrid>
          <Checkbox
            label="Their tax id is checked"
            description={
              details.tax_id
                ? `Reverse charge needs it. Look up ${details.tax_id} in its country’s register first.`
                : "Reverse charge needs it. They have given no tax id."
            }
            disabled={!details.tax_id}
            {...form.getInputProps("tax_id_checked", { type: "checkbox" })}
          />
          <TextInput
            label="Tax exemption"
            description="Optional. A reason, which invoices print in place of any tax."
            {...form.getInputProps("tax_exemption")}
          />
        </>
      )}
    </FormButton>
  );
}

export function ContractFacts({ account: { contract, details, taxes } }: { account: Account }) {
  const { currency } = useStorefront();
  const isPostpaid = contract.mode === "postpaid";
  return (
    <Facts
      facts={{
        Payment: humanise(contract.mode),
        "Credit limit": isPostpaid && formatMoney(contract.credit_limit, currency),
        "Time to pay": isPostpaid && plural(contract.due_days, "day"),
        Discount: isZero(contract.discount) ? "None" : `${contract.discount}%`,
        "Account is for": USES[contract.use],
        "Tax id": details.tax_id && (contract.tax_id_checked ? "Checked" : "Not checked"),
        Tax: contract.tax_exemption
          ? `Exempt: ${contract.tax_exemption}`
          : taxes.map(describeTax).join("; ") || "None",
      }}
    />
  );
}
