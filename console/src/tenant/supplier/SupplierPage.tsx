// Selling the organisation's own GPUs on the market: its standing, nodes, earnings and payouts.
import { Alert } from "@mantine/core";
import { CircleAlert, Hourglass } from "lucide-react";
import { sentence } from "../../api/problem";
import { useStorefront } from "../../brand/storefront";
import { StateBadge } from "../../display/badges";
import { Stat, Stats } from "../../display/Panel";
import { Sections } from "../../display/Sections";
import { Loaded } from "../../display/states";
import { formatMoney, formatSmallMoney } from "../../format/money";
import { Page } from "../../shell/Page";
import { Application } from "./Application";
import { Earnings } from "./Earnings";
import { Nodes } from "./Nodes";
import { Payouts } from "./Payouts";
import { Prices } from "./Prices";
import { useMarketTerms, useSupplier, type Supplier } from "./queries";

function Balances({ supplier: { held, payable, paid } }: { supplier: Supplier }) {
  const { currency } = useStorefront();
  const least = useMarketTerms().data?.minimum_payout;
  return (
    <Stats>
      <Stat label="Held" value={formatSmallMoney(held, currency)} note="Still in the hold period" />
      <Stat
        label="Payable"
        value={formatSmallMoney(payable, currency)}
        note={least && `Paid out once it reaches ${formatMoney(least, currency)}`}
      />
      <Stat label="Paid out" value={formatMoney(paid, currency)} note="Since you joined" />
    </Stats>
  );
}

function Business({ supplier }: { supplier: Supplier }) {
  return (
    <>
      {supplier.state === "suspended" && (
        <Alert color="red" icon={<CircleAlert size={18} />} title="You are suspended as a supplier">
          {supplier.reason && sentence(supplier.reason)} Your listings are withdrawn, and payouts
          are held back.
        </Alert>
      )}
      <Balances supplier={supplier} />
      <Sections
        sections={[
          { id: "nodes", label: "Nodes", content: <Nodes /> },
          supplier.state === "approved" && { id: "prices", label: "Prices", content: <Prices /> },
          { id: "earnings", label: "Earnings", content: <Earnings /> },
          { id: "payouts", label: "Payouts", content: <Payouts /> },
          { id: "details", label: "Details", content: <Application supplier={supplier} /> },
        ]}
      />
    </>
  );
}

export default function SupplierPage() {
  const query = useSupplier();
  const state = query.data?.state;
  return (
    <Page
      title="Supplier"
      description="Sell time on your own GPUs to this cloud’s customers."
      badges={
        state && (
          <span role="status" aria-label="State" style={{ display: "flex" }}>
            <StateBadge state={state} color={state === "approved" ? "green" : undefined} />
          </span>
        )
      }
    >
      <Loaded query={query} rows={6}>
        {(supplier) =>
          supplier && supplier.state !== "pending" ? (
            <Business supplier={supplier} />
          ) : (
            <>
              {supplier && (
                <Alert color="blue" role="note" icon={<Hourglass size={18} />}>
                  Your application is waiting for the operator. You can add nodes once it is
                  approved.
                </Alert>
              )}
              <Application supplier={supplier} />
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
