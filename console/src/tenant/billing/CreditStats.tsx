// Credit and the rate at which it is going.
import { Skeleton } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import { Gauge, Wallet } from "lucide-react";
import type { ReactNode } from "react";
import { Stat } from "../../display/Panel";
import { formatMoney } from "../../format/money";
import { useBalance } from "../queries";
import { AskTheOperator } from "../tickets/AskTheOperator";
import { describeCreditSpan, secondsOfCredit } from "./credit";

/** A stat's figure, while it loads and if it cannot. */
export function figure<Data>(query: UseQueryResult<Data>, show: (data: Data) => ReactNode) {
  if (query.data !== undefined) return show(query.data);
  return query.error ? "Unknown" : <Skeleton height="1.55em" width="60%" />;
}

export function CreditStats() {
  const balance = useBalance();
  const seconds =
    balance.data && secondsOfCredit(balance.data.available, balance.data.spend_per_hour);
  return (
    <>
      <Stat
        icon={Wallet}
        label="Credit"
        value={figure(balance, ({ available, currency }) => formatMoney(available, currency))}
        note={
          <>
            To add some, <AskTheOperator />
          </>
        }
      />
      <Stat
        icon={Gauge}
        label="Spend per hour"
        value={figure(balance, (now) => formatMoney(now.spend_per_hour, now.currency))}
        note={seconds && seconds < Infinity ? `Credit lasts ${describeCreditSpan(seconds)}` : null}
      />
    </>
  );
}
