// Inputs for text that a machine will read, which a browser must not correct.
import { Textarea, type TextareaProps } from "@mantine/core";

export const VERBATIM = {
  autoComplete: "off",
  autoCapitalize: "none",
  spellCheck: false,
  styles: { input: { fontFamily: "var(--mantine-font-family-monospace)", fontSize: "0.8125rem" } },
};

export function PublicKeyField(props: TextareaProps) {
  return <Textarea {...VERBATIM} rows={3} placeholder="ssh-ed25519 AAAA…" {...props} />;
}

/** Caught here, so that it never leaves the browser. */
export function refusePrivateKey(text: string): string | null {
  return text.includes("PRIVATE KEY")
    ? "This is a private key, and was not sent. Paste the file that ends in .pub."
    : null;
}
