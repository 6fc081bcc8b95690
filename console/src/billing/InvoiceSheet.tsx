// An invoice as a sheet that prints.
import { Text, Title } from "@mantine/core";
import type { ReactNode } from "react";
import type { Tenant } from "../api/clients";
import { BrandMark } from "../brand/BrandMark";
import { Mono } from "../display/Copy";
import { Sums } from "../display/Sums";
import { isZero, negate, sum } from "../format/decimal";
import { formatMonth, formatUtcDate } from "../format/time";
import classes from "./Invoice.module.css";
import { InvoiceLines } from "./InvoiceLines";
import { Party } from "./Party";
import { describeTax } from "./taxes";

interface Props {
  invoice: Tenant<"Invoice">;
  settlement: Tenant<"Settlement">;
}

function Particulars({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className={classes.particulars}>
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

function Totals({ invoice, settlement: { amount_due } }: Props) {
  const { total, paid_from_credit, taxes, tax_exemption } = invoice;
  const since = sum([total, negate(paid_from_credit), negate(amount_due)]);
  const less = (label: string, amount: string) =>
    !isZero(amount) && { label, amount: negate(amount) };
  return (
    <div className={classes.totals}>
      <Sums
        currency={invoice.currency}
        rows={[
          { label: "Subtotal", amount: invoice.subtotal },
          ...taxes.map((tax) => ({
            label: describeTax(tax),
            note: tax.reverse_charged ? "The buyer accounts for this tax." : undefined,
            amount: tax.amount,
          })),
          tax_exemption !== null && { label: "Exempt from tax", note: tax_exemption, amount: "0" },
          { label: `Total (${invoice.currency})`, amount: total, total: true },
          less("Paid from credit", paid_from_credit),
          less(since.startsWith("-") ? "Payments reversed since" : "Paid or credited since", since),
          { label: "Amount due", amount: amount_due, total: true },
        ]}
      />
    </div>
  );
}

export function InvoiceSheet({ invoice, settlement }: Props) {
  return (
    <article className={classes.sheet}>
      <div className={classes.head}>
        <BrandMark />
        <div className={classes.end}>
          <Title order={2} fz="xl">
            No. {invoice.number}
          </Title>
          <Text size="xs" c="dimmed">
            <Mono>{invoice.id}</Mono>
          </Text>
        </div>
      </div>
      <div className={classes.preamble}>
        <Particulars
          facts={{
            From: <Party party="seller" details={invoice.seller} knownAs={invoice.issuer} />,
            To: <Party party="buyer" details={invoice.buyer} knownAs={invoice.customer} />,
          }}
        />
        <Particulars
          facts={{
            Period: invoice.period && formatMonth(invoice.period),
            Issued: formatUtcDate(invoice.issued_at),
            Due: formatUtcDate(invoice.due_at),
          }}
        />
      </div>
      <InvoiceLines invoice={invoice} />
      <Totals invoice={invoice} settlement={settlement} />
      {invoice.bank_details && !isZero(settlement.amount_due) && (
        <Particulars
          facts={{
            "To pay by bank transfer": (
              <div className={classes.party}>
                <div dir="auto">{invoice.bank_details}</div>
                Please quote invoice {invoice.number}.
              </div>
            ),
          }}
        />
      )}
      {invoice.terms && <p className={classes.terms}>{invoice.terms}</p>}
    </article>
  );
}
