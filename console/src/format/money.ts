// Amounts for people. Intl formats a decimal string exactly, with no trip through floating point.

const formats = new Map<string, Intl.NumberFormat>();

function format(amount: string, currency: string, places?: number): string {
  const key = `${currency} ${places}`;
  let known = formats.get(key);
  if (!known) {
    known = new Intl.NumberFormat("en", {
      style: "currency",
      currency,
      maximumFractionDigits: places,
      roundingMode: "halfEven",
      signDisplay: "negative",
    });
    formats.set(key, known);
  }
  return known.format(amount as Intl.StringNumericLiteral);
}

/** Rounded to the currency's places, as an invoice rounds: `$1,234.50`. */
export function formatMoney(amount: string, currency: string): string {
  return format(amount, currency);
}

/** With every place that it has, for prices and events: `$2.40`, `$0.000666666667`. */
export function formatExactMoney(amount: string, currency: string): string {
  return format(amount, currency, 12);
}

/** To at most six places, for an hourly price that may not divide evenly: `$2.40`, `$2.427397`. */
export function formatPrice(amount: string, currency: string): string {
  return format(amount, currency, 6);
}

/** To three figures however small it is, for what tokens cost: `$12.30`, `$0.000417`. */
export function formatSmallMoney(amount: string, currency: string): string {
  const size = Math.abs(Number(amount));
  if (size === 0 || size >= 1) return format(amount, currency);
  return format(amount, currency, Math.min(12, 2 - Math.floor(Math.log10(size))));
}
