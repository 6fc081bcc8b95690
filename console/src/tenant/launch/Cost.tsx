// What an order costs, and whether the credit covers it.
import { Alert, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useCan } from "../../accounts/session";
import type { Tenant } from "../../api/clients";
import { costHeld, costPerHour, secondsOfPeriod, type Rented } from "../../billing/costs";
import { describeTax } from "../../billing/taxes";
import { isPrepaid, TERM_NAMES } from "../../billing/terms";
import { WayToPay } from "../../billing/WayToPay";
import { Sums } from "../../display/Sums";
import { useNow } from "../../display/When";
import { compare, isZero, negate, percentOf, sum } from "../../format/decimal";
import { formatMoney, formatPrice } from "../../format/money";
import { formatDuration } from "../../format/time";
import { describeCreditSpan, secondsOfCredit, spendable } from "../billing/credit";
import { useBalance, useBillingAccount } from "../queries";
import type { Offer } from "../storefront/offers";
import classes from "./Launch.module.css";

type Priced = Pick<Offer, "currency" | "meters" | "setup_fee">;

interface Props {
  offer: Priced;
  price: Tenant<"TermPrice">;
  rented: Rented;
  wish: { starts_at?: string | null; ends_at?: string | null };
}

function dependsOnUse({ meter, included }: Tenant<"MeterPrice">): boolean {
  return meter === "egress" || meter === "address" || Boolean(included);
}

function Headline({ offer, amount, span }: { offer: Priced; amount: string; span: string }) {
  return (
    <div className={classes.cost} role="status" aria-label="Cost">
      <b>{amount}</b> {span}
      {offer.meters.some(dependsOnUse) && ", plus what is metered"}
    </div>
  );
}

function Lacking({ amount, children }: { amount?: string; children: ReactNode }) {
  return (
    <Alert color="yellow" role="note" py="sm">
      {children} <WayToPay amount={amount} inNewTab />
    </Alert>
  );
}

function Credit({ hourly }: { hourly: string }) {
  const balance = useBalance().data;
  if (!balance || isZero(hourly)) return null;
  const seconds = secondsOfCredit(balance, sum([balance.spend_per_hour, hourly]));
  if (seconds === 0) return <Lacking>You have no credit.</Lacking>;
  return (
    <Text size="xs" c="dimmed">
      With all your leases running, your {formatMoney(spendable(balance), balance.currency)} of
      credit lasts {describeCreditSpan(seconds)}.
    </Text>
  );
}

function OnDemand({ offer, price, rented }: Props) {
  const hourly = costPerHour(price, rented);
  return (
    <>
      <Headline offer={offer} amount={formatPrice(hourly, offer.currency)} span="per hour" />
      <Credit hourly={hourly} />
    </>
  );
}

function ForTerm({ offer, price, rented, wish }: Props) {
  const { currency, setup_fee } = offer;
  const balance = useBalance().data;
  const account = useBillingAccount(useCan()("read_invoices")).data;
  const now = useNow();
  const reserved = price.term === "reserved";
  const seconds = secondsOfPeriod(wish, now);
  if (reserved && seconds === 0) return <Text c="dimmed">Choose a period to see its cost.</Text>;
  const cost = costHeld(price, rented, wish, now);
  const charges = [
    { label: `Held for the ${reserved ? "period" : "term"}`, amount: cost },
    ...(setup_fee ? [{ label: "Setup fee", amount: setup_fee.amount }] : []),
  ];
  const net = sum(charges.map(({ amount }) => amount));
  const taxes = (account?.taxes ?? [])
    .filter(({ reverse_charged }) => !reverse_charged)
    .map((tax) => ({ label: describeTax(tax), amount: percentOf(net, tax.rate) }));
  const needed = sum([net, ...taxes.map(({ amount }) => amount)]);
  const missing = balance && sum([needed, negate(spendable(balance))]);
  return (
    <>
      <Headline
        offer={offer}
        amount={formatMoney(cost, currency)}
        span={`for ${reserved ? formatDuration(seconds) : TERM_NAMES[price.term]}`}
      />
      <Sums
        currency={currency}
        rows={[
          ...charges,
          ...taxes,
          {
            label: "Credit needed",
            note: account ? undefined : "Before any tax",
            amount: needed,
            total: true,
          },
        ]}
      />
      {missing && compare(missing, "0") > 0 && !isZero(needed) && (
        <Lacking amount={missing}>You are {formatMoney(missing, currency)} short.</Lacking>
      )}
    </>
  );
}

export function Cost(props: Props) {
  return isPrepaid(props.price.term) ? <ForTerm {...props} /> : <OnDemand {...props} />;
}
