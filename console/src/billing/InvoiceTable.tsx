// Invoices, newest first.
import { ReceiptText } from "lucide-react";
import { call, everyPage, isOperatorConsole, sharedApi } from "../api/clients";
import { StateBadge } from "../display/badges";
import { TwoLines } from "../display/DataTable";
import { PagedTable } from "../display/PagedTable";
import { TextLink } from "../display/TextLink";
import { formatMoney } from "../format/money";
import { formatMonth, formatUtcDate } from "../format/time";

async function load(org: string | undefined, page: { after?: string; limit: number }) {
  const [invoices, open] = await Promise.all([
    call(
      sharedApi.GET("/v1/invoices", { params: { query: { ...page, org, newest_first: true } } }),
    ),
    everyPage((query) =>
      call(sharedApi.GET("/v1/open-invoices", { params: { query: { ...query, org } } })),
    ),
  ]);
  const unsettled = new Map(open.map((settlement) => [settlement.invoice, settlement]));
  return {
    ...invoices,
    items: invoices.items.map((invoice) => ({ ...invoice, open: unsettled.get(invoice.id) })),
  };
}

/** Staff may name one organisation. */
export function InvoiceTable({ org, pageSize }: { org?: string; pageSize?: number }) {
  return (
    <PagedTable
      label="Invoices"
      queryKey={["invoices", org]}
      load={(page) => load(org, page)}
      pageSize={pageSize}
      rowKey={({ id }) => id}
      empty={{
        icon: ReceiptText,
        title: "No invoices yet",
        text: "Each month’s charges are invoiced once it has ended.",
      }}
      columns={[
        {
          header: "Invoice",
          cell: ({ id, number, period }) => (
            <TwoLines under={period && formatMonth(period)}>
              <TextLink href={`/invoices/${id}`}>Invoice {number}</TextLink>
            </TwoLines>
          ),
        },
        isOperatorConsole &&
          !org && {
            header: "Customer",
            cell: ({ org, customer }) => <TextLink href={`/customers/${org}`}>{customer}</TextLink>,
          },
        { header: "Issued", cell: ({ issued_at }) => formatUtcDate(issued_at) },
        { header: "Due", cell: ({ due_at }) => formatUtcDate(due_at) },
        { header: "State", cell: ({ open }) => <StateBadge state={open?.state ?? "paid"} /> },
        {
          header: "Total",
          kind: "number",
          cell: ({ total, currency }) => formatMoney(total, currency),
        },
        {
          header: "Amount due",
          kind: "number",
          cell: ({ open, currency }) => formatMoney(open?.amount_due ?? "0", currency),
        },
      ]}
    />
  );
}
