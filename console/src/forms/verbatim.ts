// For an input whose text a machine will read, and which a browser must not correct.

export const VERBATIM = {
  autoComplete: "off",
  autoCapitalize: "none",
  spellCheck: false,
  styles: { input: { fontFamily: "var(--mantine-font-family-monospace)", fontSize: "0.8125rem" } },
};
