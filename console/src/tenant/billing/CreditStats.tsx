// Credit and the rate at which it is going.
import { Skeleton } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import { Gauge, Wallet } from "lucide-react";
import type { ReactNode } from "react";
import { WayToPay } from "../../billing/WayToPay";
import { Stat } from "../../display/Panel";
import { isZero } from "../../format/decimal";
import { formatMoney } from "../../format/money";
import { useBalance } from "../queries";
import { describeCreditSpan } from "./credit";

/** A stat's figure, while it loads and if it cannot. */
export function figure<Data>(query: UseQueryResult<Data>, show: (data: Data) => ReactNode) {
  if (query.data !== undefined) return show(query.data);
  return query.error ? "Unknown" : <Skeleton height="1.55em" width="60%" />;
}

/** `bare` is for a screen that has the way to pay and the time left elsewhere. */
export function CreditStats({ bare }: { bare?: boolean }) {
  const balance = useBalance();
  const known = balance.data;
  const limit =
    known &&
    !isZero(known.credit_limit) &&
    `Plus a credit limit of ${formatMoney(known.credit_limit, known.currency)}`;
  const seconds = bare ? null : known?.seconds_left;
  return (
    <>
      <Stat
        icon={Wallet}
        label="Credit"
        value={figure(balance, ({ available, currency }) => formatMoney(available, currency))}
        note={limit || (!bare && <WayToPay />)}
      />
      <Stat
        icon={Gauge}
        label="Spend per hour"
        value={figure(balance, (now) => formatMoney(now.spend_per_hour, now.currency))}
        note={seconds ? `Credit lasts ${describeCreditSpan(seconds)}` : "Of on-demand leases"}
      />
    </>
  );
}
