// The end of a sentence that sends someone to the operator, by a way that is open to them.
import { useCan } from "../../accounts/session";
import { TextLink } from "../../display/TextLink";

export function AskTheOperator() {
  if (!useCan()("use_support")) return "ask one of your admins";
  return (
    <TextLink href="/tickets" inline>
      open a ticket
    </TextLink>
  );
}
