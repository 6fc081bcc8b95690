// Sizes and counts for people.

const number = new Intl.NumberFormat("en", { maximumFractionDigits: 3 });

export function formatNumber(value: number): string {
  return number.format(value);
}

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 2 });

/** For a chart's scale: `1.2M`. */
export function formatCompact(value: number): string {
  return compact.format(value);
}

const exact = new Intl.NumberFormat("en", { maximumFractionDigits: 6 });

/** A decimal string of a billing unit: `1 GPU-hour`, `1,250.5 GiB-months`, `40 GB`. */
export function formatUnits(units: string, unit: string): string {
  const count = exact.format(units as Intl.StringNumericLiteral);
  return `${count} ${unit}${count !== "1" && /-(hour|month)$/.test(unit) ? "s" : ""}`;
}

export function formatBytes(bytes: number): string {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  const value = bytes / 1024 ** power;
  return `${Number(value.toFixed(value < 100 ? 1 : 0))} ${units[power]}`;
}

/** `1 GPU`, `2 GPUs`. */
export function plural(count: number, one: string, many = `${one}s`): string {
  return `${formatNumber(count)} ${count === 1 ? one : many}`;
}

const EIGHTHS = ["", "⅛", "¼", "⅜", "½", "⅝", "¾", "⅞"];

/** A number of GPUs, which may end in eighths: `¼`, `2`, `2⅜`. */
export function formatGpus(count: number): string {
  const whole = Math.floor(count);
  const part = EIGHTHS[Math.round((count - whole) * 8)];
  return part ? `${whole ? formatNumber(whole) : ""}${part}` : formatNumber(count);
}

/** `0.125` becomes `12.5%`. */
export function formatPercent(part: number): string {
  return `${Math.round(part * 1000) / 10}%`;
}

/** An API word as a label: `first_response` becomes `First response`. */
export function humanise(word: string): string {
  const words = word.replaceAll("_", " ").replace(/\bgpu(?=s?\b)/, "GPU");
  return words.charAt(0).toUpperCase() + words.slice(1);
}
