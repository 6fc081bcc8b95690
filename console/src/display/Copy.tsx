// Text to be pasted somewhere else.
import { ActionIcon, Tooltip, VisuallyHidden } from "@mantine/core";
import { useTimeout } from "@mantine/hooks";
import { Check, Copy } from "lucide-react";
import { useState } from "react";
import classes from "./Copy.module.css";

// Over plain HTTP, as on a private network, there is no clipboard API.
async function copy(text: string) {
  if (window.isSecureContext) return navigator.clipboard.writeText(text);
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill, { once: true });
  document.execCommand("copy");
}

/** `what` ends the button's name: "Copy ssh command". */
export function CopyButton({ value, what }: { value: string; what: string }) {
  const [outcome, setOutcome] = useState<"Copied" | "Could not copy" | null>(null);
  const forget = useTimeout(() => setOutcome(null), 2000);
  const onClick = () =>
    copy(value)
      .then(
        () => setOutcome("Copied"),
        () => setOutcome("Could not copy"),
      )
      .finally(forget.start);

  return (
    <>
      <Tooltip label={outcome ?? "Copy"}>
        <ActionIcon variant="subtle" color="gray" aria-label={`Copy ${what}`} onClick={onClick}>
          {outcome === "Copied" ? <Check size={15} /> : <Copy size={15} />}
        </ActionIcon>
      </Tooltip>
      <VisuallyHidden aria-live="polite">{outcome}</VisuallyHidden>
    </>
  );
}

/** A command or a secret in a box, with a button that copies it. */
export function CopyBlock({ value, what }: { value: string; what: string }) {
  return (
    <div className={classes.block}>
      <code>{value}</code>
      <CopyButton value={value} what={what} />
    </div>
  );
}

/** An id, an address or an image's name. */
export function Mono({ children }: { children: string }) {
  return <code className={classes.mono}>{children}</code>;
}
