// One supplier's statement, as staff see it.
import { useQuery } from "@tanstack/react-query";
import { useParams } from "wouter";
import { call, operatorApi, type Operator } from "../../api/clients";
import { Mono } from "../../display/Copy";
import { DownloadButton } from "../../display/DownloadButton";
import { Columns, Facts, Panel } from "../../display/Panel";
import { formatMoney } from "../../format/money";
import { formatNumber } from "../../format/quantity";
import { formatTime } from "../../format/time";
import { PayoutLines } from "../../market/PayoutLines";
import { LoadedPage } from "../controls/LoadedPage";
import { SupplierLink } from "../links";

type Payout = Operator<"Payout">;

function Statement({ payout, payout: { payee, currency } }: { payout: Payout }) {
  const facts = {
    Total: <b>{formatMoney(payout.total, currency)}</b>,
    Supplier: <SupplierLink id={payout.org} name={payout.supplier} />,
    Payee: payee.name,
    Account: <Mono>{payee.account}</Mono>,
    "Bank code": payee.bank_code && <Mono>{payee.bank_code}</Mono>,
    Issued: formatTime(payout.issued_at),
    "Earned until": formatTime(payout.earned_until),
    Earnings: formatNumber(payout.earnings),
  };
  return (
    <Columns
      aside={
        <Panel title="Statement">
          <Facts facts={facts} />
        </Panel>
      }
    >
      <PayoutLines payout={payout} />
    </Columns>
  );
}

function heading({ id, number }: Payout) {
  return {
    title: `Payout ${number}`,
    description: <Mono>{id}</Mono>,
    actions: (
      <DownloadButton large name={`${id}.json`} path={`/operator/v1/payouts/${id}/evidence`}>
        Download evidence
      </DownloadButton>
    ),
  };
}

export default function PayoutPage() {
  const { id } = useParams<{ id: string }>();
  const query = useQuery({
    queryKey: ["payout", id],
    queryFn: () => call(operatorApi.GET("/operator/v1/payouts/{id}", { params: { path: { id } } })),
    staleTime: "static",
  });
  return (
    <LoadedPage
      query={query}
      title="Payout"
      back={{ href: "/suppliers?tab=payouts", label: "Payouts" }}
      heading={heading}
    >
      {(payout) => <Statement payout={payout} />}
    </LoadedPage>
  );
}
