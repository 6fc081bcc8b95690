// A model's list prices beside those of others.
import { DataTable, TwoLines } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { formatExactMoney, formatSmallMoney } from "../../format/money";
import type { Model } from "../../inference/model";
import { PRICE_PARTS } from "../../inference/prices";
import { Allowed } from "../controls/Allowed";
import { formatShare } from "../figures";
import { ChangeCompetitors } from "./ChangeCompetitors";
import type { Figures } from "./figures";

type Row = Figures["prices"][number];

function describeGap(theirs: number, ours: number): string | undefined {
  if (ours === 0) return undefined;
  if (theirs === ours) return "The same as yours";
  const gap = formatShare((100 * Math.abs(theirs - ours)) / ours);
  return `${gap} ${theirs > ours ? "more" : "less"} than yours`;
}

export function Competitors({ model, figures }: { model: Model; figures: Figures }) {
  const { prices, currency } = figures;
  const ours = Number(prices[0]?.would_cost);
  return (
    <Panel
      flush
      title="Prices beside competitors’"
      description="List prices of a million tokens, and what the period’s tokens come to at them."
      actions={
        <Allowed to="administer_cloud">
          <ChangeCompetitors model={model} />
        </Allowed>
      }
    >
      <DataTable
        label="Prices"
        rows={prices.map((row, index) => ({ ...row, index }))}
        rowKey={({ index }) => index}
        empty={{ title: "No prices" }}
        columns={[
          {
            header: "Seller",
            cell: ({ index, name }) => <TwoLines>{index === 0 ? "You" : name}</TwoLines>,
          },
          ...PRICE_PARTS.map(({ part, name }) => ({
            header: name,
            kind: "number" as const,
            cell: (row: Row) => formatExactMoney(row.price_per_million[part], currency),
          })),
          {
            header: "This period",
            kind: "number",
            cell: ({ index, would_cost }) => (
              <TwoLines under={index > 0 && describeGap(Number(would_cost), ours)}>
                {formatSmallMoney(would_cost, currency)}
              </TwoLines>
            ),
          },
        ]}
      />
    </Panel>
  );
}
