// One invoice: its sheet, what has happened to it since, and its files.
import { Alert, Button, Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { MessageSquareWarning, Printer } from "lucide-react";
import type { ReactNode } from "react";
import { useParams } from "wouter";
import { cache } from "../api/cache";
import { apiRoot, call, sharedApi, type Tenant } from "../api/clients";
import { StateBadge } from "../display/badges";
import { CopyBlock, Mono } from "../display/Copy";
import { DownloadButton } from "../display/DownloadButton";
import { DownloadMenu } from "../display/DownloadMenu";
import { Facts, Panel } from "../display/Panel";
import { Loaded } from "../display/states";
import { TextLink } from "../display/TextLink";
import { formatDate } from "../format/time";
import { Page } from "../shell/Page";
import { InvoiceCreditNotes } from "./CreditNoteTable";
import classes from "./Invoice.module.css";
import { InvoiceSheet } from "./InvoiceSheet";

type Invoice = Tenant<"Invoice">;
type Settlement = Tenant<"Settlement">;

async function read(id: string) {
  const params = { path: { id } };
  const [invoice, settlement] = await Promise.all([
    // An invoice never changes, and may be long.
    cache.fetchQuery({
      queryKey: ["invoice", id],
      queryFn: () => call(sharedApi.GET("/v1/invoices/{id}", { params })),
      staleTime: "static",
      retry: false,
    }),
    call(sharedApi.GET("/v1/invoices/{id}/settlement", { params })),
  ]);
  return { invoice, settlement };
}

function Downloads({ invoice: { id, number } }: { invoice: Invoice }) {
  const root = `${apiRoot}/v1/invoices/${id}`;
  return (
    <>
      <DownloadButton name={`invoice-${number}.pdf`} path={`${root}/pdf`}>
        Download PDF
      </DownloadButton>
      <DownloadMenu
        files={[
          {
            label: "CSV",
            description: "Its lines, for a spreadsheet",
            name: `invoice-${number}.csv`,
            path: `${root}/csv`,
          },
          {
            label: "FOCUS",
            description: "For cost management tools",
            name: `invoice-${number}.focus.csv`,
            path: `${root}/focus.csv`,
          },
          {
            label: "Evidence",
            description: "Signed, with every event",
            name: `${id}.json`,
            path: `${root}/evidence`,
          },
        ]}
      >
        Other formats
      </DownloadMenu>
    </>
  );
}

function DisputeNotice({ dispute }: { dispute: Tenant<"Dispute"> }) {
  const { opened_at, closed_at, ticket } = dispute;
  return (
    <Alert
      className="screen-only"
      role="status"
      color={closed_at ? "gray" : "yellow"}
      icon={<MessageSquareWarning size={18} />}
    >
      This invoice was disputed on {formatDate(opened_at)}.{" "}
      {closed_at && `The dispute was closed on ${formatDate(closed_at)}. `}
      <TextLink href={`/tickets/${ticket}`} inline>
        Read its ticket
      </TextLink>
      .
    </Alert>
  );
}

function Proof({ invoice }: { invoice: Invoice }) {
  const { chain, previous_invoice } = invoice;
  return (
    <Panel
      title="Check it yourself"
      description="The evidence is signed, and holds every event behind this invoice. Recompute it offline."
    >
      <Stack>
        <CopyBlock what="verify command" value={`sublet invoice verify ${invoice.id}.json`} />
        <Facts
          facts={{
            Events: `${chain.first_sequence} to ${chain.last_sequence}`,
            "Last event’s hash": <Mono>{chain.head}</Mono>,
            "Signed by": <Mono>{invoice.public_key}</Mono>,
            Follows: previous_invoice && (
              <TextLink href={`/invoices/${previous_invoice}`}>The invoice before</TextLink>
            ),
          }}
        />
      </Stack>
    </Panel>
  );
}

interface Props {
  /** The buttons that only one of the consoles has. */
  actions?: (invoice: Invoice, settlement: Settlement) => ReactNode;
}

export default function InvoicePage({ actions }: Props) {
  const { id } = useParams<{ id: string }>();
  const query = useQuery({ queryKey: ["settled-invoice", id], queryFn: () => read(id) });
  const known = query.data;
  return (
    <div className={classes.page}>
      <Page
        title={known ? `Invoice ${known.invoice.number}` : "Invoice"}
        back={{ href: "/invoices", label: "Invoices" }}
        badges={
          known && (
            <span role="status" aria-label="State" style={{ display: "flex" }}>
              <StateBadge state={known.settlement.state} />
            </span>
          )
        }
        actions={
          known && (
            <>
              <Downloads invoice={known.invoice} />
              <Button
                variant="default"
                leftSection={<Printer size={16} />}
                onClick={() => window.print()}
              >
                Print
              </Button>
              {actions?.(known.invoice, known.settlement)}
            </>
          )
        }
      >
        <Loaded query={query} rows={6}>
          {({ invoice, settlement }) => (
            <>
              {settlement.dispute && <DisputeNotice dispute={settlement.dispute} />}
              <InvoiceSheet invoice={invoice} settlement={settlement} />
              <Stack gap={20} className="screen-only">
                {settlement.credit_notes.length > 0 && (
                  <Panel flush title="Credit notes">
                    <InvoiceCreditNotes notes={settlement.credit_notes} />
                  </Panel>
                )}
                <Proof invoice={invoice} />
              </Stack>
            </>
          )}
        </Loaded>
      </Page>
    </div>
  );
}
