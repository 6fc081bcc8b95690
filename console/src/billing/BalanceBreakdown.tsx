// What an organisation's available credit is made of.
import type { Tenant } from "../api/clients";
import { Sums } from "../display/Sums";
import { isZero, negate } from "../format/decimal";

export function BalanceBreakdown({ balance }: { balance: Tenant<"Balance"> }) {
  const unlessZero = (label: string, amount: string, note: string) =>
    !isZero(amount) && { label, amount, note };
  return (
    <Sums
      currency={balance.currency}
      rows={[
        {
          label: "Wallet",
          amount: balance.wallet,
          note: "Payments and credit, less invoices",
        },
        unlessZero("Promotional credit", balance.promotional, "Spent first, until it expires"),
        { label: "Not yet invoiced", amount: negate(balance.unbilled) },
        unlessZero("Held", negate(balance.held), "Set aside for the rest of fixed terms"),
        unlessZero("Expected tax", negate(balance.tax), "On what is held or not yet invoiced"),
        { label: "Available", amount: balance.available, total: true },
      ]}
    />
  );
}
