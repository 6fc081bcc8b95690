// The price list.
import { Group } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Tag } from "lucide-react";
import { call, operatorApi, type Operator } from "../../api/clients";
import { TERM_NAMES } from "../../billing/terms";
import { Simulated, StateBadge } from "../../display/badges";
import { DataTable, TwoLines, type Column } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { formatExactMoney, formatMoney } from "../../format/money";
import { formatBytes, plural } from "../../format/quantity";
import { formatDate } from "../../format/time";
import { ConfirmButton } from "../../forms/ConfirmButton";
import { ROW_BUTTON } from "../../forms/DialogButton";
import { canLend, CLASS_NAMES } from "../../leases/isolation";
import { PRODUCT_NAMES } from "../../leases/products";
import { Page } from "../../shell/Page";
import { useCan } from "../../accounts/session";
import { ImportLink } from "../imports/ImportLink";
import { CustomerLink } from "../links";
import { customersQuery, useOffers } from "../queries";
import { ChangeOffer, NewOffer } from "./OfferForms";
import { PriceHistory } from "./PriceHistory";
import { describeStock } from "./stock";

type Offer = Operator<"Offer">;

function SaleSwitch({ offer: { id, on_sale } }: { offer: Offer }) {
  const label = on_sale ? "Withdraw" : "Put on sale";
  return (
    <ConfirmButton
      {...ROW_BUTTON}
      danger={on_sale}
      label={label}
      aria-label={`${label} ${id}`}
      title={on_sale ? `Withdraw ${id}?` : `Put ${id} on sale?`}
      action={() =>
        call(
          operatorApi.PATCH("/operator/v1/offers/{id}", {
            params: { path: { id } },
            body: { on_sale: !on_sale },
          }),
        )
      }
      done={on_sale ? `${id} was withdrawn.` : `${id} is on sale.`}
    >
      {on_sale
        ? "It leaves the storefront and takes no new orders. Its leases run on."
        : "It returns to the storefront at once."}
    </ConfirmButton>
  );
}

function Audience({ org, offer: { pilot, currency } }: { org: string; offer: Offer }) {
  const name = useQuery(customersQuery({ limit: 1, search: org })).data?.items[0]?.name;
  return (
    <div>
      {pilot ? "Pilot" : "Only"} for <CustomerLink inline id={org} name={name ?? "one customer"} />
      {pilot && `, up to ${formatMoney(pilot.spend_cap, currency)} or ${formatDate(pilot.ends_at)}`}
    </div>
  );
}

const COLUMNS: Column<Offer>[] = [
  {
    header: "Offer",
    cell: (offer) => (
      <TwoLines
        under={
          <>
            {offer.gpu_model}
            {offer.lot > 1 && `, in lots of ${offer.lot}`}
            {offer.service_level && <div>Service level of {offer.service_level.objective}%</div>}
            {offer.private_to && <Audience org={offer.private_to} offer={offer} />}
          </>
        }
      >
        {offer.id}
      </TwoLines>
    ),
  },
  {
    header: "Product",
    cell: ({ product, one_tenant_per_host, isolation, lends_idle_time: lends }) =>
      product === "pod" ? (
        <TwoLines under={canLend(isolation) && (lends ? "Lends idle time" : "Does not lend")}>
          {CLASS_NAMES[isolation]} pod
        </TwoLines>
      ) : (
        <TwoLines under={one_tenant_per_host && "One tenant per host"}>
          {PRODUCT_NAMES[product]}
        </TwoLines>
      ),
  },
  {
    header: "Status",
    cell: (offer) => (
      <Group gap={6}>
        <StateBadge state={offer.on_sale ? "on_sale" : "withdrawn"} />
        {offer.simulated && <Simulated />}
      </Group>
    ),
  },
  {
    header: "With each GPU",
    cell: ({ per_gpu: share }) =>
      share ? (
        <TwoLines
          under={`${formatBytes(share.memory_bytes)} RAM, ${formatBytes(share.disk_bytes)} disk`}
        >
          {plural(share.cpu_millis / 1000, "CPU")}
        </TwoLines>
      ) : (
        "No node can serve it"
      ),
  },
  { header: "Free GPUs", kind: "number", cell: describeStock },
  {
    header: "Per GPU-hour",
    kind: "number",
    cell: (offer) => (
      <TwoLines
        under={
          <>
            {!offer.terms_only && `By the ${offer.billed_by}`}
            {offer.terms.map(({ term, price_per_gpu_hour }) => (
              <div key={term}>
                {TERM_NAMES[term]}: {formatExactMoney(price_per_gpu_hour, offer.currency)}
              </div>
            ))}
            {offer.meters.length > 0 && <div>And {plural(offer.meters.length, "meter")}</div>}
          </>
        }
      >
        {offer.terms_only
          ? "Terms only"
          : formatExactMoney(offer.price_per_gpu_hour, offer.currency)}
      </TwoLines>
    ),
  },
];

export default function OffersPage() {
  const offers = useOffers();
  const mayChange = useCan()("manage_money");
  return (
    <Page
      title="Offers"
      description="Each offer sells a GPU model at a price: in pods, in VMs or as whole servers."
      actions={
        <>
          <ImportLink kind="prices" />
          <NewOffer />
        </>
      }
    >
      <Panel flush>
        <Loaded query={offers}>
          {(rows) => (
            <DataTable
              label="Offers"
              rows={rows}
              rowKey={(offer) => offer.id}
              empty={{
                icon: Tag,
                title: "Nothing is on sale yet",
                text: "An offer appears on the storefront as soon as it is made.",
              }}
              columns={[
                ...COLUMNS,
                {
                  header: "Actions",
                  kind: "actions",
                  cell: (offer) => (
                    <>
                      <PriceHistory offer={offer} />
                      {mayChange && <ChangeOffer offer={offer} />}
                      {mayChange && <SaleSwitch offer={offer} />}
                    </>
                  ),
                },
              ]}
            />
          )}
        </Loaded>
      </Panel>
    </Page>
  );
}
