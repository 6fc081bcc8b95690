// The buttons that change and delete a table's row. Each names its row for a screen reader.
import type { ComponentProps } from "react";
import { ConfirmButton } from "./ConfirmButton";
import { ROW_BUTTON } from "./DialogButton";

/** The trigger of a `FormButton` that changes the row called `name`. */
export function changeTrigger(name: string) {
  const title = `Change ${name}`;
  return { ...ROW_BUTTON, label: "Change", "aria-label": title, title };
}

type Question = Pick<ComponentProps<typeof ConfirmButton>, "action" | "done" | "children">;

export function DeleteButton({ name, done, ...question }: Question & { name: string }) {
  return (
    <ConfirmButton
      {...ROW_BUTTON}
      danger
      label="Delete"
      aria-label={`Delete ${name}`}
      title={`Delete ${name}?`}
      done={done ?? `${name} was deleted.`}
      {...question}
    />
  );
}
