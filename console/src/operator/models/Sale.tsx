// The terms that a model is sold on.
import { useStorefront } from "../../brand/storefront";
import { Facts, Panel } from "../../display/Panel";
import { isZero } from "../../format/decimal";
import { formatExactMoney } from "../../format/money";
import { LimitList } from "../../inference/LimitList";
import type { Model } from "../../inference/model";
import { PriceList } from "../../inference/PriceList";
import { Audience } from "./Audience";

export function Sale({ model }: { model: Model }) {
  const { currency } = useStorefront();
  const { priority_surcharge: surcharge, cost_per_replica_hour: cost } = model;
  const unstated = model.deployment ? "Its offer’s price" : "Not given, so costs show as nothing";
  return (
    <Panel title="Sale">
      <Facts
        facts={{
          For: <Audience model={model} />,
          "Per million": <PriceList prices={model.price_per_million} />,
          "Batch and flex": `${model.batch_discount}% off`,
          Priority: isZero(surcharge) ? "Not sold" : `${surcharge}% more`,
          Limits: <LimitList limits={model.limits} />,
          "Replica-hour": cost ? `Costs ${formatExactMoney(cost, currency)}` : unstated,
        }}
      />
    </Panel>
  );
}
