// Countries, by their ISO 3166 codes. The browser supplies the names.

const NAMES = new Intl.DisplayNames("en", { type: "region", fallback: "none" });
const LETTERS = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];

// Regions that Unicode names, but to which ISO 3166 assigns no code.
const UNASSIGNED = "AC CP CQ DG EA EU EZ IC QO TA UN XA XB ZZ".split(" ");

export function countryName(code: string): string {
  return (/^[A-Z]{2}$/.test(code) && NAMES.of(code)) || code;
}

export function countryOptions(): { value: string; label: string }[] {
  // A withdrawn code is turned into its successor.
  const isCurrent = (code: string) => new Intl.Locale(`und-${code}`).region === code;
  return LETTERS.flatMap((first) => LETTERS.map((second) => first + second))
    .filter((code) => NAMES.of(code) && isCurrent(code) && !UNASSIGNED.includes(code))
    .map((value) => ({ value, label: countryName(value) }))
    .sort((a, b) => a.label.localeCompare(b.label, "en"));
}
