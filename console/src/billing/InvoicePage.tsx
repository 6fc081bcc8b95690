// One invoice, as a sheet that prints.
import { Button, Stack, Text, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Printer } from "lucide-react";
import { useParams } from "wouter";
import { apiRoot, call, sharedApi, type Tenant } from "../api/clients";
import { BrandMark } from "../brand/BrandMark";
import { CopyBlock, Mono } from "../display/Copy";
import { DownloadButton } from "../display/DownloadButton";
import { Facts, Panel } from "../display/Panel";
import { Loaded } from "../display/states";
import { TextLink } from "../display/TextLink";
import { formatMoney } from "../format/money";
import { formatUtcDate } from "../format/time";
import { Page } from "../shell/Page";
import classes from "./Invoice.module.css";
import { InvoiceLines } from "./InvoiceLines";

type Invoice = Tenant<"Invoice">;

function Sheet({ invoice }: { invoice: Invoice }) {
  const parties = {
    From: invoice.issuer,
    To: invoice.customer,
    Issued: formatUtcDate(invoice.issued_at),
  };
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
      <dl className={classes.parties}>
        {Object.entries(parties).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <InvoiceLines invoice={invoice} />
      <div className={classes.end}>
        <div className={classes.total}>
          <span>Total</span> <span>{formatMoney(invoice.total, invoice.currency)}</span>
        </div>
        <Text size="xs" c="dimmed">
          In {invoice.currency}. Already drawn from prepaid credit.
        </Text>
      </div>
      {invoice.terms && <p className={classes.terms}>{invoice.terms}</p>}
    </article>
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

export default function InvoicePage() {
  const { id } = useParams<{ id: string }>();
  const query = useQuery({
    queryKey: ["invoice", id],
    queryFn: () => call(sharedApi.GET("/v1/invoices/{id}", { params: { path: { id } } })),
    staleTime: "static",
  });
  return (
    <div className={classes.page}>
      <Page
        title={query.data ? `Invoice ${query.data.number}` : "Invoice"}
        back={{ href: "/invoices", label: "Invoices" }}
        actions={
          query.data && (
            <>
              <DownloadButton
                name={`${query.data.id}.json`}
                path={`${apiRoot}/v1/invoices/${query.data.id}/evidence`}
              >
                Download evidence
              </DownloadButton>
              <Button
                variant="default"
                leftSection={<Printer size={16} />}
                onClick={() => window.print()}
              >
                Print
              </Button>
            </>
          )
        }
      >
        <Loaded query={query} rows={6}>
          {(invoice) => (
            <>
              <Sheet invoice={invoice} />
              <div className="screen-only">
                <Proof invoice={invoice} />
              </div>
            </>
          )}
        </Loaded>
      </Page>
    </div>
  );
}
