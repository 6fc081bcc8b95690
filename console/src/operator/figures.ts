// The API's decimal quantities and percentages, for people.

const quantity = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const small = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 });
const share = new Intl.NumberFormat("en", { maximumFractionDigits: 1, signDisplay: "negative" });

/** To two places, but never so that something reads as nothing: `1,234.57`, `0.0028`. */
export function formatQuantity(value: string | number): string {
  return (Math.abs(Number(value)) < 0.1 ? small : quantity).format(Number(value));
}

/** From a number of percent: `"61.538"` becomes `61.5%`. */
export function formatShare(percent: string | number): string {
  return `${share.format(Number(percent))}%`;
}
