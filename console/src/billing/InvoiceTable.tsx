// Invoices, newest first.
import { ReceiptText } from "lucide-react";
import { call, isOperatorConsole, sharedApi } from "../api/clients";
import { TwoLines } from "../display/DataTable";
import { PagedTable } from "../display/PagedTable";
import { TextLink } from "../display/TextLink";
import { formatMoney } from "../format/money";
import { formatUtcDate } from "../format/time";

/** Staff may name one organisation. */
export function InvoiceTable({ org, pageSize }: { org?: string; pageSize?: number }) {
  return (
    <PagedTable
      label="Invoices"
      queryKey={["invoices", org]}
      load={(page) =>
        call(
          sharedApi.GET("/v1/invoices", {
            params: { query: { ...page, org, newest_first: true } },
          }),
        )
      }
      pageSize={pageSize}
      rowKey={({ id }) => id}
      empty={{
        icon: ReceiptText,
        title: "No invoices yet",
        text: "An invoice states the usage that was drawn from credit since the one before.",
      }}
      columns={[
        {
          header: "Invoice",
          cell: ({ id, number }) => (
            <TwoLines>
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
        { header: "Lines", kind: "number", cell: ({ lines }) => lines.length },
        {
          header: "Total",
          kind: "number",
          cell: ({ total, currency }) => formatMoney(total, currency),
        },
      ]}
    />
  );
}
