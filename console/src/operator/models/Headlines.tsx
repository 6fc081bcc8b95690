// What a model earned and cost in a period, and how much it was asked.
import { Stat, Stats } from "../../display/Panel";
import { isZero } from "../../format/decimal";
import { formatSmallMoney } from "../../format/money";
import { formatNumber } from "../../format/quantity";
import { formatQuantity, formatShare } from "../figures";
import type { Figures } from "./figures";

export function MoneyStats({ figures }: { figures: Figures }) {
  const { revenue, margin, cost_per_million, cost_per_request } = figures;
  const money = (amount: string) => formatSmallMoney(amount, figures.currency);
  return (
    <Stats>
      <Stat
        label="Revenue"
        value={money(revenue)}
        note={`${money(figures.input_revenue)} input, ${money(figures.output_revenue)} output`}
      />
      <Stat
        label="Cost"
        value={money(figures.cost)}
        note={`${formatQuantity(figures.replica_hours)} replica-hours, busy or idle`}
      />
      <Stat
        label="Margin"
        value={money(margin)}
        note={
          !isZero(revenue) && `${formatShare((100 * Number(margin)) / Number(revenue))} of revenue`
        }
      />
      <Stat
        label="Cost per million tokens"
        value={cost_per_million ? money(cost_per_million) : "–"}
        note={cost_per_request && `${money(cost_per_request)} a request`}
      />
    </Stats>
  );
}

export function TrafficStats({ figures: { counts, refused, failed } }: { figures: Figures }) {
  const { estimated_requests: estimated } = counts;
  return (
    <Stats>
      <Stat
        label="Requests"
        value={formatNumber(counts.requests)}
        note={estimated > 0 && `Tokens were estimated for ${formatNumber(estimated)}`}
      />
      <Stat
        label="Input tokens"
        value={formatNumber(counts.input_tokens)}
        note={`${formatNumber(counts.cached_tokens)} of them cached`}
      />
      <Stat label="Output tokens" value={formatNumber(counts.output_tokens)} />
      <Stat
        label="Not answered"
        value={formatNumber(refused + failed)}
        note={`${formatNumber(refused)} refused by the queue, ${formatNumber(failed)} failed`}
      />
    </Stats>
  );
}
