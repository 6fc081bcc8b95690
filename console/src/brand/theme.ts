// The look of the console, made from the operator's one colour.
import { createTheme, type CSSVariablesResolver, type MantineColorsTuple } from "@mantine/core";
import { atLuminance, LIGHTEST_FILL, luminance, shades } from "./shades";

export const DEFAULT_COLOUR = "#4f46e5";

const STATUS_COLOURS = {
  red: "#dc2626",
  orange: "#ea580c",
  yellow: "#d97706",
  green: "#16a34a",
  teal: "#0d9488",
  blue: "#2563eb",
  violet: "#7c3aed",
  pink: "#db2777",
};

// prettier-ignore
const GRAY: MantineColorsTuple = ["#f7f8fa", "#f0f2f5", "#e6e9ee", "#dde1e7", "#c5cbd5", "#98a1b0", "#5b6473", "#454d5a", "#2f3540", "#1a1e26"];
// prettier-ignore
const DARK: MantineColorsTuple = ["#e7e9ee", "#c6cbd4", "#a1a9b6", "#8b94a3", "#353b47", "#272c36", "#1e222a", "#171a21", "#101217", "#0a0c0f"];

// Not system-ui, which on many Linux machines is the very wide DejaVu Sans.
const SANS =
  'Inter, -apple-system, BlinkMacSystemFont, "Segoe UI", Roboto, "Helvetica Neue", "Noto Sans", "Liberation Sans", Arial, sans-serif';
export const MONOSPACE =
  'ui-monospace, SFMono-Regular, Menlo, Consolas, "DejaVu Sans Mono", "Liberation Mono", monospace';

export function makeTheme(colour: string) {
  const seeds = { ...STATUS_COLOURS, brand: colour };
  const colors = Object.fromEntries(
    Object.entries(seeds).map(([name, hex]) => [
      name,
      shades(hex) as unknown as MantineColorsTuple,
    ]),
  );

  const theme = createTheme({
    colors: { ...colors, gray: GRAY, dark: DARK },
    primaryColor: "brand",
    primaryShade: 6,
    black: GRAY[9],
    defaultRadius: "md",
    cursorType: "pointer",
    respectReducedMotion: true,
    fontFamily: SANS,
    fontFamilyMonospace: MONOSPACE,
    headings: {
      fontWeight: "650",
      sizes: {
        h1: { fontSize: "1.5rem", lineHeight: "1.3" },
        h2: { fontSize: "1rem", lineHeight: "1.4" },
        h3: { fontSize: "0.9375rem", lineHeight: "1.4" },
      },
    },
    components: {
      Anchor: { defaultProps: { inherit: true } },
      Text: { defaultProps: { size: "sm" } },
      Badge: { defaultProps: { variant: "light", radius: "sm" } },
      Checkbox: { defaultProps: { radius: "sm" } },
      Paper: { defaultProps: { radius: "md" } },
      Tooltip: { defaultProps: { events: { hover: true, focus: true, touch: false } } },
      InputWrapper: {
        defaultProps: { inputWrapperOrder: ["label", "input", "error", "description"] },
      },
      Modal: {
        defaultProps: {
          centered: true,
          padding: "lg",
          closeButtonProps: { "aria-label": "Close" },
        },
      },
      Menu: { defaultProps: { shadow: "md", withInitialFocusPlaceholder: false } },
      Notification: { defaultProps: { closeButtonProps: { "aria-label": "Dismiss" } } },
    },
  });

  // Mantine's own choices of shade for text fall short of WCAG AA.
  const light: Record<string, string> = {
    "--mantine-color-anchor": "var(--mantine-color-brand-7)",
    "--mantine-color-error": "var(--mantine-color-red-7)",
    "--mantine-color-placeholder": "#6b7483",
    "--mantine-color-gray-light-color": GRAY[7],
  };
  const dark: Record<string, string> = {
    "--mantine-color-anchor": "var(--mantine-color-brand-4)",
    "--mantine-color-error": "var(--mantine-color-red-4)",
    "--mantine-color-gray-text": DARK[2],
    "--mantine-color-gray-light": "rgb(152 161 176 / 0.14)",
    "--mantine-color-gray-light-color": DARK[1],
  };
  for (const [name, hex] of Object.entries(seeds)) {
    const variable = `--mantine-color-${name}`;
    for (const use of ["text", "light-color", "outline"]) {
      light[`${variable}-${use}`] = `var(${variable}-7)`;
      dark[`${variable}-${use}`] = `var(${variable}-4)`;
    }
    // A very dark colour would vanish on a dark page.
    const fill = Math.min(Math.max(luminance(hex), 0.14), LIGHTEST_FILL);
    dark[`${variable}-filled`] = atLuminance(hex, fill);
    dark[`${variable}-filled-hover`] = atLuminance(hex, fill * 0.75);
    dark[`${variable}-light`] = `${atLuminance(hex, 0.25)}26`;
    dark[`${variable}-light-hover`] = `${atLuminance(hex, 0.25)}33`;
  }
  const variables: CSSVariablesResolver = () => ({ variables: { "--brand": colour }, light, dark });

  return { theme, variables };
}
