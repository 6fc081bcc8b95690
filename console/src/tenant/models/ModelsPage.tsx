// The models that the organisation can call, and what their tokens cost.
import { Button, Text } from "@mantine/core";
import { BrainCircuit } from "lucide-react";
import { Link } from "wouter";
import { useCan } from "../../accounts/session";
import type { Tenant } from "../../api/clients";
import { DataTable, TwoLines } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { formatNumber } from "../../format/quantity";
import { ROW_BUTTON } from "../../forms/DialogButton";
import { LimitList } from "../../inference/LimitList";
import { PriceList } from "../../inference/PriceList";
import { Page } from "../../shell/Page";
import { playgroundFor } from "../playground/address";
import { useModelOffers } from "../queries";
import { Calling } from "./Calling";

function OfferTable({ offers }: { offers: Tenant<"ModelOffer">[] }) {
  const mayCall = useCan()("run_leases");
  return (
    <DataTable
      label="Models"
      rows={offers}
      rowKey={({ name }) => name}
      empty={{ icon: BrainCircuit, title: "No models are on sale yet" }}
      columns={[
        {
          header: "Model",
          cell: ({ name, dedicated }) => (
            <TwoLines under={dedicated && "Your dedicated endpoint"}>{name}</TwoLines>
          ),
        },
        {
          header: "Context",
          cell: ({ context_tokens }) => formatNumber(context_tokens),
        },
        {
          header: "Standard",
          cell: ({ dedicated, price_per_million: prices }) =>
            dedicated ? "Only its leases are charged" : <PriceList prices={prices} />,
        },
        {
          header: "Batch and flex",
          cell: ({ dedicated, batch_price_per_million: prices }) =>
            !dedicated && <PriceList prices={prices} />,
        },
        offers.some((offer) => offer.priority_price_per_million) && {
          header: "Priority",
          cell: ({ dedicated, priority_price_per_million: prices }) =>
            prices ? <PriceList prices={prices} /> : !dedicated && <Text c="dimmed">Not sold</Text>,
        },
        { header: "Limits", cell: ({ limits }) => <LimitList limits={limits} /> },
        mayCall && {
          header: "Actions",
          kind: "actions",
          cell: ({ name }) => (
            <Button
              {...ROW_BUTTON}
              component={Link}
              href={playgroundFor(name)}
              aria-label={`Try ${name}`}
            >
              Try
            </Button>
          ),
        },
      ]}
    />
  );
}

export default function ModelsPage() {
  const offers = useModelOffers();
  return (
    <Page
      title="Models"
      description="Prices are for a million tokens. Limits are for the whole organisation."
    >
      <Panel flush>
        <Loaded query={offers}>{(all) => <OfferTable offers={all} />}</Loaded>
      </Panel>
      {offers.data && offers.data.length > 0 && (
        <Calling models={offers.data.map(({ name }) => name)} />
      )}
    </Page>
  );
}
