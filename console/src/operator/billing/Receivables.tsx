// What customers owe: overdue and disputed invoices first.
import { CircleCheck } from "lucide-react";
import type { Operator } from "../../api/clients";
import { useStorefront } from "../../brand/storefront";
import { StateBadge } from "../../display/badges";
import { DataTable, TwoLines } from "../../display/DataTable";
import { Panel, Stat, Stats } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { TextLink } from "../../display/TextLink";
import { sum } from "../../format/decimal";
import { formatMoney } from "../../format/money";
import { plural } from "../../format/quantity";
import { formatUtcDate } from "../../format/time";
import { useOpenInvoices } from "../queries";

type Settlement = Operator<"Settlement">;

const URGENCY: Settlement["state"][] = ["overdue", "disputed", "open", "paid"];

function mostUrgentFirst(a: Settlement, b: Settlement): number {
  const byState = URGENCY.indexOf(a.state) - URGENCY.indexOf(b.state);
  return byState || Date.parse(a.due_at) - Date.parse(b.due_at);
}

export function Receivables() {
  const { currency } = useStorefront();
  const query = useOpenInvoices();
  const open = query.data;
  const owed = (label: string, invoices: Settlement[]) => (
    <Stat
      label={label}
      value={formatMoney(sum(invoices.map(({ amount_due }) => amount_due)), currency)}
      note={plural(invoices.length, "invoice")}
    />
  );
  const inState = (wanted: string) => open?.filter(({ state }) => state === wanted) ?? [];
  return (
    <>
      {open && (
        <Stats>
          {owed("Owed to you", open)}
          {owed("Overdue", inState("overdue"))}
          {owed("Disputed", inState("disputed"))}
        </Stats>
      )}
      <Panel flush title="Open invoices">
        <Loaded query={query}>
          {(open) => (
            <DataTable
              label="Open invoices"
              rows={open.toSorted(mostUrgentFirst)}
              rowsAtATime={50}
              rowKey={({ invoice }) => invoice}
              empty={{
                icon: CircleCheck,
                title: "Nothing is owed",
                text: "An invoice is here while it has an amount due or an open dispute.",
              }}
              columns={[
                {
                  header: "Invoice",
                  cell: ({ invoice, number }) => (
                    <TwoLines>
                      <TextLink href={`/invoices/${invoice}`}>Invoice {number}</TextLink>
                    </TwoLines>
                  ),
                },
                {
                  header: "Customer",
                  cell: ({ org, customer }) => (
                    <TextLink href={`/customers/${org}?tab=billing`}>{customer}</TextLink>
                  ),
                },
                { header: "State", cell: ({ state }) => <StateBadge state={state} /> },
                { header: "Due", cell: ({ due_at }) => formatUtcDate(due_at) },
                {
                  header: "Total",
                  kind: "number",
                  cell: (row) => formatMoney(row.total, currency),
                },
                {
                  header: "Amount due",
                  kind: "number",
                  cell: ({ amount_due }) => (
                    <TwoLines>{formatMoney(amount_due, currency)}</TwoLines>
                  ),
                },
              ]}
            />
          )}
        </Loaded>
      </Panel>
    </>
  );
}
