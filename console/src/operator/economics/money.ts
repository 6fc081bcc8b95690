// Amounts as the economics show them.
import { useMemo } from "react";
import { useStorefront } from "../../brand/storefront";
import { scaled } from "../../format/decimal";
import { formatMoney } from "../../format/money";

export function useMoneyFormats() {
  const { currency } = useStorefront();
  return useMemo(() => {
    const format = (options: Intl.NumberFormatOptions) =>
      new Intl.NumberFormat("en", { style: "currency", currency, ...options });
    const compact = format({ notation: "compact", maximumSignificantDigits: 3 });
    const fine = format({ minimumFractionDigits: 4, roundingMode: "halfEven" });
    return {
      money: (amount: string) => formatMoney(amount, currency),
      /** An amount for each of `hours`, to four places. */
      rate: (amount: string, hours = 1) =>
        fine.format(scaled(amount, 1, hours) as Intl.StringNumericLiteral),
      drawn: (value: number) => formatMoney(value.toFixed(3), currency),
      tick: (value: number) => compact.format(value),
    };
  }, [currency]);
}
