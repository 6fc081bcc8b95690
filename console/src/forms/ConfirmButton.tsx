// A button that says what will happen, and asks before doing it.
import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import { DialogButton, type TriggerProps } from "./DialogButton";
import { Form } from "./Form";
import { announce } from "./useAction";
import { useApiForm } from "./useApiForm";

interface Question {
  children: ReactNode;
  action: () => Promise<unknown>;
  /** Announced when it has worked. */
  done?: string;
  danger?: boolean;
}

function Confirmation(props: Question & { label: string; close: () => void }) {
  const form = useApiForm({
    initialValues: {},
    submit: props.action,
    onDone() {
      props.close();
      if (props.done) announce(props.done);
    },
  });
  return (
    <Form form={form} submitLabel={props.label} onCancel={props.close} danger={props.danger}>
      <Text component="div">{props.children}</Text>
    </Form>
  );
}

export function ConfirmButton({
  children,
  action,
  done,
  danger,
  confirmLabel,
  ...trigger
}: Question & TriggerProps & { title: string; confirmLabel?: string }) {
  return (
    <DialogButton color={danger ? "red" : undefined} {...trigger}>
      {(close) => (
        <Confirmation {...{ action, done, danger, close }} label={confirmLabel ?? trigger.label}>
          {children}
        </Confirmation>
      )}
    </DialogButton>
  );
}
