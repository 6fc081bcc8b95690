// What a balance means: how much can be spent, and for how long.
import { useCan } from "../../accounts/session";
import type { Tenant } from "../../api/clients";
import { compare, isZero, sum } from "../../format/decimal";
import { formatDuration, secondsOf } from "../../format/time";
import { useBillingAccount } from "../queries";

export type Balance = Tenant<"Balance">;

const YEAR = 365 * 86_400;

export function spendable({ available, credit_limit }: Balance): string {
  return sum([available, credit_limit]);
}

/** It is an estimate, so floating point will do. */
export function secondsOfCredit(balance: Balance, perHour: string): number {
  return Math.max(0, (3600 * Number(spendable(balance))) / Number(perHour));
}

export function describeCreditSpan(seconds: number): string {
  return seconds > YEAR ? "over a year" : `about ${formatDuration(seconds)}`;
}

/** An account that has never had credit has not run out of it. */
export function useCreditTrouble(balance: Balance | undefined) {
  const account = useBillingAccount(useCan()("read_invoices") && Boolean(balance?.seconds_left));
  if (!balance) return null;
  if (balance.overdue) return "overdue";
  const unused = [balance.wallet, balance.unbilled, balance.held].every(isZero);
  if (compare(spendable(balance), "0") <= 0 && !unused) return "exhausted";
  const warnBefore = secondsOf(account.data?.alerts.warn_before ?? "24h");
  return (balance.seconds_left ?? Infinity) < warnBefore ? "low" : null;
}
