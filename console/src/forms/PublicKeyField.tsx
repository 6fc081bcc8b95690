// The input for an SSH public key.
import { Textarea, type TextareaProps } from "@mantine/core";
import { VERBATIM } from "./verbatim";

export function PublicKeyField(props: TextareaProps) {
  return <Textarea {...VERBATIM} rows={3} placeholder="ssh-ed25519 AAAA…" {...props} />;
}

/** Caught here, so that it never leaves the browser. */
export function refusePrivateKey(text: string): string | null {
  return text.includes("PRIVATE KEY")
    ? "This is a private key, and was not sent. Paste the file that ends in .pub."
    : null;
}
