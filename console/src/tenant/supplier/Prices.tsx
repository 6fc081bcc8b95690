// What each model of GPU is listed and rented at, and what the market suggests asking.
import { ChartLine } from "lucide-react";
import type { Tenant } from "../../api/clients";
import { useStorefront } from "../../brand/storefront";
import { DataTable, TwoLines } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { formatPrice } from "../../format/money";
import { formatNumber } from "../../format/quantity";
import { formatScore, TIER_NAMES } from "../../market/listing";
import { usePriceGuides } from "./queries";

/** From the 10th percentile of the posted prices to the 90th. */
export function describeRange({ low, high }: Tenant<"PriceGuide">, currency: string) {
  if (!low || !high) return null;
  return [...new Set([low, high])].map((price) => formatPrice(price, currency)).join(" to ");
}

export function Prices() {
  const { currency } = useStorefront();
  const price = (amount: string | null) => amount && formatPrice(amount, currency);
  return (
    <Panel
      flush
      title="Prices on the market"
      description="Per GPU-hour. What was paid, and how much was rented, are for this week and the four before."
    >
      <Loaded query={usePriceGuides()}>
        {(guides) => (
          <DataTable
            label="Prices"
            rows={guides}
            rowKey={({ gpu_model }) => gpu_model}
            empty={{ icon: ChartLine, title: "No prices yet", text: "Yours will be the first." }}
            columns={[
              {
                header: "Model",
                cell: ({ gpu_model, tier }) => (
                  <TwoLines under={TIER_NAMES[tier]}>{gpu_model}</TwoLines>
                ),
              },
              { header: "Listings", kind: "number", cell: (row) => formatNumber(row.listings) },
              {
                header: "Median",
                kind: "number",
                cell: (guide) =>
                  guide.median && (
                    <TwoLines under={guide.low !== guide.high && describeRange(guide, currency)}>
                      {price(guide.median)}
                    </TwoLines>
                  ),
              },
              { header: "Paid", kind: "number", cell: ({ paid }) => price(paid) },
              {
                header: "Rented",
                kind: "number",
                cell: ({ utilisation }) => utilisation && formatScore(utilisation),
              },
              {
                header: "Suggested",
                kind: "number",
                cell: ({ suggested_price, suggested_floor }) => (
                  <TwoLines under={`Floor ${price(suggested_floor)}`}>
                    {price(suggested_price)}
                  </TwoLines>
                ),
              },
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}
