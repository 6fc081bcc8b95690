// Exact arithmetic on the API's decimal strings, which have at most twelve places.

const PLACES = 12;
const ONE = 10n ** BigInt(PLACES);

function toUnits(amount: string): bigint {
  const [whole = "", fraction = ""] = amount.replace("-", "").split(".");
  const units = BigInt(whole + fraction.padEnd(PLACES, "0").slice(0, PLACES));
  return amount.startsWith("-") ? -units : units;
}

function fromUnits(units: bigint): string {
  const size = units < 0n ? -units : units;
  const fraction = (size % ONE).toString().padStart(PLACES, "0");
  return `${units < 0n ? "-" : ""}${size / ONE}.${fraction}`.replace(/\.?0+$/, "");
}

export function isDecimal(text: string): boolean {
  return /^-?\d+(\.\d{1,12})?$/.test(text);
}

export function sum(amounts: string[]): string {
  return fromUnits(amounts.reduce((total, amount) => total + toUnits(amount), 0n));
}

/** `count` is a whole number, or a number of GPUs in eighths. */
export function times(amount: string, count: number): string {
  return fromUnits((toUnits(amount) * BigInt(Math.round(count * 8))) / 8n);
}

/** Negative, zero or positive as `a` is less than, equal to or more than `b`. */
export function compare(a: string, b: string): number {
  return Math.sign(Number(toUnits(a) - toUnits(b)));
}

export function isZero(amount: string): boolean {
  return toUnits(amount) === 0n;
}

export function negate(amount: string): string {
  return fromUnits(-toUnits(amount));
}

/** Times a fraction of two whole numbers, cut off after twelve places. */
export function scaled(amount: string, numerator: number, denominator: number): string {
  return fromUnits((toUnits(amount) * BigInt(numerator)) / BigInt(denominator));
}

/** `percent` is a number of percent, such as `8.875`. */
export function percentOf(amount: string, percent: string): string {
  return fromUnits((toUnits(amount) * toUnits(percent)) / (100n * ONE));
}

/** The least amount with that many places that is not below a positive `amount`. */
export function roundUp(amount: string, places: number): string {
  const step = 10n ** BigInt(PLACES - places);
  const [whole, fraction = ""] = fromUnits(((toUnits(amount) + step - 1n) / step) * step).split(
    ".",
  );
  return places ? `${whole}.${fraction.padEnd(places, "0")}` : (whole ?? "0");
}
