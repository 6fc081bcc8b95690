// Shades of a colour, chosen by luminance, so that their contrast is the same whatever the hue.

type Rgb = [number, number, number];

function parse(hex: string): Rgb {
  const channel = (at: number) => parseInt(hex.slice(at, at + 2), 16) / 255;
  return [channel(1), channel(3), channel(5)];
}

function toHex(rgb: Rgb): string {
  return `#${rgb
    .map((c) =>
      Math.round(c * 255)
        .toString(16)
        .padStart(2, "0"),
    )
    .join("")}`;
}

function luminanceOf(rgb: Rgb): number {
  const linear = (c: number) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
  return 0.2126 * linear(rgb[0]) + 0.7152 * linear(rgb[1]) + 0.0722 * linear(rgb[2]);
}

/** The colour with the same HSL hue and saturation, and another lightness. */
function withLightness(rgb: Rgb, lightness: number): Rgb {
  const own = (Math.max(...rgb) + Math.min(...rgb)) / 2;
  const room = (l: number) => 1 - Math.abs(2 * l - 1);
  const scale = room(own) === 0 ? 0 : room(lightness) / room(own);
  return rgb.map((c) => Math.min(1, Math.max(0, lightness + (c - own) * scale))) as Rgb;
}

/** WCAG's relative luminance of `#rrggbb`. */
export function luminance(hex: string): number {
  return luminanceOf(parse(hex));
}

export function atLuminance(hex: string, target: number): string {
  const rgb = parse(hex);
  let [low, high] = [0, 1];
  for (let step = 0; step < 16; step++) {
    const middle = (low + high) / 2;
    if (luminanceOf(withLightness(rgb, middle)) < target) low = middle;
    else high = middle;
  }
  return toHex(withLightness(rgb, low));
}

/** White text has a contrast of 4.7 on this, where WCAG AA asks for 4.5. */
export const LIGHTEST_FILL = 0.172;

/** Ten shades, light to dark. The seventh is the colour itself, if white text can be read on it. */
export function shades(hex: string): string[] {
  const fill = Math.min(luminance(hex), LIGHTEST_FILL);
  const targets = [0.93, 0.85, 0.72, 0.56, 0.42, 0.27, fill, fill * 0.68, fill * 0.48, fill * 0.3];
  return targets.map((target) => atLuminance(hex, target));
}
