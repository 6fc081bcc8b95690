// Lets in someone who has lost both their authenticator and their recovery codes.
import type { Operator } from "../../api/clients";
import { ConfirmButton } from "../../forms/ConfirmButton";
import { ROW_BUTTON } from "../../forms/DialogButton";

export function RemoveSecondStep({
  member,
  action,
}: {
  member: Operator<"Member">;
  action: () => Promise<unknown>;
}) {
  if (!member.has_totp) return null;
  return (
    <ConfirmButton
      {...ROW_BUTTON}
      label="Remove two-step"
      title={`Remove two-step sign-in for ${member.name}?`}
      done="Two-step sign-in was removed."
      action={action}
    >
      A password alone will then let anyone in as {member.email}. First make sure, by some other way
      than mail, that it is they who ask.
    </ConfirmButton>
  );
}
