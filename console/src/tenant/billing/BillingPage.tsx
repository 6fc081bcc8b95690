// The balance, the ways to add to it, and how the organisation is billed.
import { Anchor, Badge, Stack, Text } from "@mantine/core";
import { Hourglass } from "lucide-react";
import { useSearchParams } from "wouter";
import { useCan } from "../../accounts/session";
import type { Tenant } from "../../api/clients";
import { BalanceBreakdown } from "../../billing/BalanceBreakdown";
import { PaymentTable, type Payment } from "../../billing/PaymentTable";
import { Columns, Panel, Stat, Stats } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { formatMoney } from "../../format/money";
import { humanise, plural } from "../../format/quantity";
import { formatSpan } from "../../format/time";
import { Page } from "../../shell/Page";
import { useBalance, useBillingAccount } from "../queries";
import { AddCredit } from "./AddCredit";
import { Alerts } from "./Alerts";
import { BillingDetails } from "./BillingDetails";
import { describeCreditSpan, type Balance } from "./credit";
import { CreditStats, figure } from "./CreditStats";
import { PaymentOutcome } from "./PaymentOutcome";
import { Promotions } from "./Promotions";

function describeContract(contract: Tenant<"Contract">, balance: Balance): string {
  const { mode, credit_limit, due_days, discount, use } = contract;
  if (use !== "customer") return "This is one of the operator’s own accounts. Its leases are free.";
  const postpaid = mode === "postpaid";
  const due = due_days === 0 ? "when" : `${plural(due_days, "day")} after`;
  return [
    postpaid
      ? `Your credit limit is ${formatMoney(credit_limit, balance.currency)}${balance.overdue ? " once nothing is overdue" : ""}, and each invoice is due ${due} it is issued.`
      : "Leases are paid from credit that you add beforehand.",
    `At ${postpaid ? "the limit" : "zero"}, on-demand leases stop and their disks are kept for ${formatSpan(balance.data_kept_for)}. Fixed terms run to their end.`,
    discount !== "0" && `Your discount of ${discount}% is in the prices that you see.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function resume({ state, checkout_url }: Payment) {
  return state === "pending" && checkout_url && <Anchor href={checkout_url}>Finish paying</Anchor>;
}

function Account({ account, balance }: { account: Tenant<"BillingAccount">; balance: Balance }) {
  return (
    <Columns
      aside={
        <>
          <Panel title="Balance">
            <Stack gap="sm">
              <BalanceBreakdown balance={balance} />
              <Text size="xs" c="dimmed">
                {describeContract(account.contract, balance)}
              </Text>
            </Stack>
          </Panel>
          <BillingDetails account={account} />
          <Alerts alerts={account.alerts} />
        </>
      }
    >
      <AddCredit account={account} balance={balance} />
      <Panel flush title="Payments">
        <PaymentTable actions={useCan()("pay") ? resume : undefined} />
      </Panel>
      <Promotions />
    </Columns>
  );
}

export default function BillingPage() {
  const account = useBillingAccount();
  const balance = useBalance();
  const payment = useSearchParams()[0].get("payment");
  return (
    <Page
      title="Billing"
      badges={account.data && <Badge color="gray">{humanise(account.data.contract.mode)}</Badge>}
    >
      {payment && <PaymentOutcome id={payment} />}
      <Stats>
        <CreditStats bare />
        <Stat
          icon={Hourglass}
          label="Time left"
          value={figure(balance, ({ seconds_left }) =>
            seconds_left === null ? "–" : humanise(describeCreditSpan(seconds_left)),
          )}
          note={
            balance.data?.seconds_left === null
              ? "No on-demand lease is running"
              : "At the current rate"
          }
        />
      </Stats>
      <Loaded query={account} rows={6}>
        {(known) => (
          <Loaded query={balance} rows={6}>
            {(now) => <Account account={known} balance={now} />}
          </Loaded>
        )}
      </Loaded>
    </Page>
  );
}
