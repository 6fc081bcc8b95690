// Follows any sentence that says credit is lacking, with a way that is open to the reader.
import { Anchor } from "@mantine/core";
import { useCan } from "../accounts/session";
import { isOperatorConsole } from "../api/clients";
import { TextLink } from "../display/TextLink";

interface Props {
  /** What is missing, which the Billing page then suggests. */
  amount?: string;
  /** Beside a form, so that what was typed stays. */
  inNewTab?: boolean;
}

export function WayToPay({ amount, inNewTab }: Props) {
  const pays = useCan()("pay");
  if (isOperatorConsole) return null;
  if (!pays) return "Ask one of your admins to add credit.";
  const href = amount ? `/billing?${new URLSearchParams({ amount })}` : "/billing";
  return inNewTab ? (
    <Anchor href={href} target="_blank" underline="always">
      Pay in a new tab
    </Anchor>
  ) : (
    <TextLink href={href} inline>
      Add credit
    </TextLink>
  );
}
