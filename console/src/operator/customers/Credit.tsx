// A customer's balance, and adding to it.
import { Skeleton, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Flame, Hourglass, Wallet } from "lucide-react";
import { call, operatorApi, type Operator } from "../../api/clients";
import { Panel, Stat, Stats } from "../../display/Panel";
import { Failed } from "../../display/states";
import { isZero } from "../../format/decimal";
import { formatExactMoney, formatMoney } from "../../format/money";
import { formatDuration } from "../../format/time";
import { FormButton } from "../../forms/FormButton";
import { MoneyInput } from "../../forms/MoneyInput";
import { amount, orNull } from "../../forms/rules";
import { pathOf, type Customer } from "./customer";

export function AddCredit({ customer }: { customer: Customer }) {
  return (
    <FormButton
      label="Add credit"
      title={`Credit for ${customer.name}`}
      submitLabel="Post credit"
      variant={customer.standing === "active" ? "filled" : "default"}
      form={{
        initialValues: { amount: "", note: "" },
        validate: { amount },
        submit: (typed) =>
          call(
            operatorApi.POST("/operator/v1/organisations/{org}/credits", {
              ...pathOf(customer),
              body: { amount: typed.amount.trim(), note: orNull(typed.note) },
            }),
          ),
      }}
      done={({ available, currency }) =>
        `${customer.name} now has ${formatMoney(available, currency)}.`
      }
    >
      {(form) => (
        <>
          <MoneyInput
            label="Amount"
            placeholder="100"
            inputMode="text"
            description="A negative amount takes credit away. Record bank transfers under Billing."
            data-autofocus
            {...form.getInputProps("amount")}
          />
          <TextInput
            label="Note"
            placeholder="Goodwill for the outage"
            description="Optional. The customer can read it."
            {...form.getInputProps("note")}
          />
        </>
      )}
    </FormButton>
  );
}

function runway({ seconds_left }: Operator<"Balance">): string {
  if (seconds_left === null) return "–";
  return seconds_left > 365 * 86_400 ? "Over a year" : formatDuration(seconds_left);
}

function describeLimit({ overdue, credit_limit, currency }: Operator<"Balance">): string {
  if (overdue) return "No credit limit while an invoice is overdue";
  if (isZero(credit_limit)) return "After all usage so far";
  return `With a credit limit of ${formatMoney(credit_limit, currency)}`;
}

export function useBalance(customer: Customer) {
  return useQuery({
    queryKey: ["balance", customer.id],
    queryFn: () =>
      call(operatorApi.GET("/operator/v1/organisations/{org}/balance", pathOf(customer))),
  });
}

export function Balance({ customer }: { customer: Customer }) {
  const { data, error, refetch } = useBalance(customer);
  if (error && !data)
    return (
      <Panel>
        <Failed error={error} retry={() => void refetch()} />
      </Panel>
    );
  const waiting = <Skeleton height="1.55em" width="50%" />;
  return (
    <Stats>
      <Stat
        label="Credit"
        icon={Wallet}
        value={data ? formatMoney(data.available, data.currency) : waiting}
        note={data && describeLimit(data)}
      />
      <Stat
        label="Spend per hour"
        icon={Flame}
        value={data ? formatExactMoney(data.spend_per_hour, data.currency) : waiting}
        note="Of on-demand leases"
      />
      <Stat
        label="Credit lasts"
        icon={Hourglass}
        value={data ? runway(data) : waiting}
        note="At the present spend"
      />
    </Stats>
  );
}
