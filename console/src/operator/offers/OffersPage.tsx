// The price list.
import { Group } from "@mantine/core";
import { Tag } from "lucide-react";
import { call, operatorApi, type Operator } from "../../api/clients";
import { Simulated, StateBadge } from "../../display/badges";
import { DataTable, TwoLines, type Column } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { formatExactMoney } from "../../format/money";
import { formatBytes, plural } from "../../format/quantity";
import { ConfirmButton } from "../../forms/ConfirmButton";
import { ROW_BUTTON } from "../../forms/DialogButton";
import { canLend, CLASS_NAMES } from "../../leases/isolation";
import { Page } from "../../shell/Page";
import { useCan } from "../../accounts/session";
import { useOffers } from "../queries";
import { ChangeOffer, NewOffer } from "./OfferForms";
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

const COLUMNS: Column<Offer>[] = [
  {
    header: "Offer",
    cell: (offer) => <TwoLines under={offer.gpu_model}>{offer.id}</TwoLines>,
  },
  {
    header: "Class",
    cell: ({ isolation, lends_idle_time: lends }) => (
      <TwoLines under={canLend(isolation) && (lends ? "Lends idle time" : "Does not lend")}>
        {CLASS_NAMES[isolation]}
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
      <TwoLines under={`By the ${offer.billed_by}`}>
        {formatExactMoney(offer.price_per_gpu_hour, offer.currency)}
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
      description="Each offer sells a GPU model, whole or in shares, at a price."
      actions={<NewOffer />}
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
                mayChange && {
                  header: "Actions",
                  kind: "actions",
                  cell: (offer) => (
                    <>
                      <ChangeOffer offer={offer} />
                      <SaleSwitch offer={offer} />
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
