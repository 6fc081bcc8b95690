// Every version of an offer's prices: past, in force and still to begin.
import { call, operatorApi, type Operator } from "../../api/clients";
import { meterFacts, TERM_NAMES } from "../../billing/terms";
import { StateBadge } from "../../display/badges";
import { TwoLines } from "../../display/DataTable";
import { PagedTable } from "../../display/PagedTable";
import { formatExactMoney } from "../../format/money";
import { formatTime } from "../../format/time";
import { DialogButton, ROW_BUTTON } from "../../forms/DialogButton";
import type { Offer } from "./draft";

function otherPrices({ terms, meters, setup_fee: fee }: Operator<"Prices">, currency: string) {
  const money = (amount: string) => formatExactMoney(amount, currency);
  return [
    ...terms.map(
      (each) => `${TERM_NAMES[each.term]}: ${money(each.price_per_gpu_hour)} per GPU-hour`,
    ),
    ...Object.entries(meterFacts(meters, currency)).map((fact) => fact.join(": ")),
    ...(fee ? [`${fee.description}: ${money(fee.amount)}, once`] : []),
  ].map((line, index) => <div key={index}>{line}</div>);
}

type Version = Operator<"PriceVersion"> & { isCancelled: boolean };

async function readVersions(id: string, page: { after?: string; limit: number }) {
  const { items, next } = await call(
    operatorApi.GET("/operator/v1/offers/{id}/prices", {
      params: { path: { id }, query: { ...page, newest_first: true } },
    }),
  );
  // A version never comes into force if a newer one begins no later.
  const begins = items.map(({ effective_at }) => Date.parse(effective_at));
  const versions = items.map((version, index) => ({
    ...version,
    isCancelled: Math.min(...begins.slice(0, index)) <= Date.parse(version.effective_at),
  }));
  return { items: versions, next };
}

function Versions({ offer: { id, currency, price_version } }: { offer: Offer }) {
  function stateOf({ version, isCancelled }: Version) {
    if (version === price_version) return <StateBadge state="active" label="In force" />;
    if (version < price_version || isCancelled) return <StateBadge state="replaced" />;
    return <StateBadge state="scheduled" color="blue" />;
  }
  return (
    <PagedTable
      label="Prices"
      queryKey={["prices", id]}
      load={(page) => readVersions(id, page)}
      pageSize={10}
      rowKey={({ version }) => version}
      empty={{ title: "No prices" }}
      columns={[
        {
          header: "Version",
          cell: ({ version, effective_at }) => (
            <TwoLines under={`From ${formatTime(effective_at)}`}>Version {version}</TwoLines>
          ),
        },
        { header: "State", cell: stateOf },
        {
          header: "GPU-hour on demand",
          kind: "number",
          cell: ({ prices }) => formatExactMoney(prices.price_per_gpu_hour, currency),
        },
        { header: "Terms, meters and fee", cell: ({ prices }) => otherPrices(prices, currency) },
      ]}
    />
  );
}

export function PriceHistory({ offer }: { offer: Offer }) {
  return (
    <DialogButton
      {...ROW_BUTTON}
      label="Prices"
      aria-label={`Price history of ${offer.id}`}
      title={`Price history of ${offer.id}`}
      dialogSize="60rem"
    >
      {() => <Versions offer={offer} />}
    </DialogButton>
  );
}
