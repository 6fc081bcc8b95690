// The terms that the operator sells a supplier's nodes on.
import { describeServiceLevel } from "../../billing/serviceLevel";
import { useStorefront } from "../../brand/storefront";
import { Facts, Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { formatMoney } from "../../format/money";
import { formatSpan, secondsOf } from "../../format/time";
import { useMarketTerms } from "./queries";

/** `takeRate` is the supplier's own, which may differ from the usual one. */
export function TermsPanel({ takeRate }: { takeRate?: string }) {
  const { currency } = useStorefront();
  return (
    <Panel title="The market’s terms">
      <Loaded query={useMarketTerms()}>
        {({ take_rate, hold, minimum_payout, least_notice, bid_step, service_level, relays }) => (
          <Facts
            facts={{
              Fee: `${takeRate ?? take_rate}% of what buyers are charged`,
              Hold: secondsOf(hold)
                ? `Earnings can be paid out after ${formatSpan(hold)}`
                : "Earnings can be paid out at once",
              "Least payout": formatMoney(minimum_payout, currency),
              Notice: `Buyers get at least ${formatSpan(least_notice)} before you take a node back`,
              Auctions: `A bid displaces a lease if it is ${bid_step}% higher`,
              Outages: service_level
                ? `Buyers are promised ${describeServiceLevel(service_level)}. That comes out of your earnings`
                : "They earn you nothing, and lower the node’s reliability",
              "Behind NAT": relays ? "Can be sold, through a relay" : "Cannot be sold",
            }}
          />
        )}
      </Loaded>
    </Panel>
  );
}
