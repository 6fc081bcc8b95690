// Credit notes: all of them, newest first, or those of one invoice.
import { Group } from "@mantine/core";
import { FileMinus } from "lucide-react";
import { apiRoot, call, isOperatorConsole, sharedApi, type Tenant } from "../api/clients";
import { DataTable, TwoLines, type Column } from "../display/DataTable";
import { DownloadButton } from "../display/DownloadButton";
import { PagedTable } from "../display/PagedTable";
import { TextLink } from "../display/TextLink";
import { formatMoney } from "../format/money";
import { formatUtcDate } from "../format/time";
import { ROW_BUTTON } from "../forms/DialogButton";

type CreditNote = Tenant<"CreditNote">;

const FILES = { PDF: "pdf", FOCUS: "focus.csv" };

function Downloads({ note: { id, number } }: { note: CreditNote }) {
  return (
    <Group gap={4} justify="flex-end" wrap="nowrap">
      {Object.entries(FILES).map(([format, file]) => (
        <DownloadButton
          {...ROW_BUTTON}
          key={format}
          aria-label={`${format} of credit note CN-${number}`}
          name={`credit-note-${number}.${file}`}
          path={`${apiRoot}/v1/credit-notes/${id}/${file}`}
        >
          {format}
        </DownloadButton>
      ))}
    </Group>
  );
}

function tableWith(...more: (Column<CreditNote> | false)[]) {
  const columns: (Column<CreditNote> | false)[] = [
    {
      header: "Credit note",
      cell: ({ number, reason }) => <TwoLines under={reason}>CN-{number}</TwoLines>,
    },
    ...more,
    { header: "Issued", cell: ({ issued_at }) => formatUtcDate(issued_at) },
    { header: "Total", kind: "number", cell: (note) => formatMoney(note.total, note.currency) },
    { header: "Downloads", kind: "actions", cell: (note) => <Downloads note={note} /> },
  ];
  return {
    label: "Credit notes",
    columns,
    rowKey: ({ id }: CreditNote) => id,
    empty: { icon: FileMinus, title: "No credit notes" },
  };
}

export function InvoiceCreditNotes({ notes }: { notes: CreditNote[] }) {
  return <DataTable {...tableWith()} rows={notes} />;
}

/** Staff may name one organisation. */
export function CreditNoteTable({ org, pageSize = 10 }: { org?: string; pageSize?: number }) {
  return (
    <PagedTable
      {...tableWith(
        isOperatorConsole &&
          !org && {
            header: "Customer",
            cell: ({ org, customer }) => <TextLink href={`/customers/${org}`}>{customer}</TextLink>,
          },
        {
          header: "Corrects",
          cell: ({ invoice, invoice_number }) => (
            <TextLink href={`/invoices/${invoice}`}>Invoice {invoice_number}</TextLink>
          ),
        },
      )}
      queryKey={["credit-notes", org]}
      load={(page) =>
        call(
          sharedApi.GET("/v1/credit-notes", {
            params: { query: { ...page, org, newest_first: true } },
          }),
        )
      }
      pageSize={pageSize}
    />
  );
}
