// One payout's statement, and the evidence that it can be recomputed from.
import { Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useParams } from "wouter";
import { call, tenantApi, type Tenant } from "../../api/clients";
import { CopyBlock, Mono } from "../../display/Copy";
import { DownloadButton } from "../../display/DownloadButton";
import { Columns, Facts, Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { TextLink } from "../../display/TextLink";
import { formatMoney } from "../../format/money";
import { formatNumber } from "../../format/quantity";
import { formatTime } from "../../format/time";
import { Page } from "../../shell/Page";
import { PayoutLines } from "../../market/PayoutLines";

interface Props {
  payout: Tenant<"Payout">;
}

function Particulars({ payout }: Props) {
  const { payee } = payout;
  return (
    <Panel title="Statement">
      <Facts
        facts={{
          Total: <b>{formatMoney(payout.total, payout.currency)}</b>,
          From: payout.issuer,
          For: payout.supplier,
          To: payee.name,
          Account: <Mono>{payee.account}</Mono>,
          "Bank code": payee.bank_code && <Mono>{payee.bank_code}</Mono>,
          Issued: formatTime(payout.issued_at),
          "Earned until": formatTime(payout.earned_until),
          Id: <Mono>{payout.id}</Mono>,
        }}
      />
    </Panel>
  );
}

function Proof({ payout: { id, earnings, head, public_key, previous_payout } }: Props) {
  return (
    <Panel
      title="Check it yourself"
      description="The evidence is signed, and holds every earning behind this payout. Recompute it offline."
    >
      <Stack>
        <CopyBlock what="verify command" value={`sublet payout verify ${id}.json`} />
        <Facts
          facts={{
            Earnings: formatNumber(earnings),
            "Their hash": <Mono>{head}</Mono>,
            "Signed by": <Mono>{public_key}</Mono>,
            Follows: previous_payout && (
              <TextLink href={`/supplier/payouts/${previous_payout}`}>The payout before</TextLink>
            ),
          }}
        />
      </Stack>
    </Panel>
  );
}

export default function PayoutPage() {
  const { id } = useParams<{ id: string }>();
  const query = useQuery({
    queryKey: ["payout", id],
    queryFn: () => call(tenantApi.GET("/v1/payouts/{id}", { params: { path: { id } } })),
    staleTime: "static",
  });
  const known = query.data;
  return (
    <Page
      title={known ? `Payout ${known.number}` : "Payout"}
      back={{ href: "/supplier?tab=payouts", label: "Payouts" }}
      actions={
        known && (
          <DownloadButton large name={`${known.id}.json`} path={`/v1/payouts/${known.id}/evidence`}>
            Download evidence
          </DownloadButton>
        )
      }
    >
      <Loaded query={query} rows={6}>
        {(payout) => (
          <Columns aside={<Particulars payout={payout} />}>
            <PayoutLines payout={payout} />
            <Proof payout={payout} />
          </Columns>
        )}
      </Loaded>
    </Page>
  );
}
