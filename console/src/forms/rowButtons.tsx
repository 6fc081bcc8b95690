// The buttons that change and delete a table's row. Each names its row for a screen reader.
import type { ComponentProps } from "react";
import { ConfirmButton } from "./ConfirmButton";
import { ROW_BUTTON } from "./DialogButton";

/** The trigger of a `FormButton` that changes the row called `name`. */
export function changeTrigger(name: string) {
  const title = `Change ${name}`;
  return { ...ROW_BUTTON, label: "Change", "aria-label": title, title };
}

const PAST = { Delete: "deleted", Remove: "removed", Revoke: "revoked", End: "ended" };

type Question = Pick<
  ComponentProps<typeof ConfirmButton>,
  "action" | "done" | "confirmLabel" | "children"
> & {
  name: string;
  verb?: keyof typeof PAST;
  title?: string;
};

export function DeleteButton({ name, verb = "Delete", done, ...question }: Question) {
  return (
    <ConfirmButton
      {...ROW_BUTTON}
      danger
      label={verb}
      aria-label={`${verb} ${name}`}
      title={`${verb} ${name}?`}
      done={done ?? `${name} was ${PAST[verb]}.`}
      {...question}
    />
  );
}
