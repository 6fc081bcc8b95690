// A button that opens a form in a dialog, which closes once the server has accepted it.
import type { ReactNode } from "react";
import { DialogButton, type TriggerProps } from "./DialogButton";
import { Form } from "./Form";
import { announce } from "./useAction";
import { useApiForm, type ApiForm } from "./useApiForm";

interface Content<Values extends object, Result> {
  form: Parameters<typeof useApiForm<Values, Result>>[0];
  /** What is announced when it has worked. */
  done: (result: Result) => string;
  submitLabel: string;
  danger?: boolean;
  children: (form: ApiForm<Values>) => ReactNode;
}

function DialogForm<Values extends object, Result>({
  form: options,
  done,
  close,
  children,
  ...frame
}: Content<Values, Result> & { close: () => void }) {
  const form = useApiForm<Values, Result>({
    ...options,
    onDone(result, values) {
      announce(done(result));
      close();
      options.onDone?.(result, values);
    },
  });
  return (
    <Form form={form} onCancel={close} {...frame}>
      {children(form)}
    </Form>
  );
}

export function FormButton<Values extends object, Result>({
  form,
  done,
  submitLabel,
  danger,
  children,
  ...trigger
}: Content<Values, Result> & TriggerProps & { title: string; dialogSize?: string }) {
  return (
    <DialogButton color={danger ? "red" : undefined} {...trigger}>
      {(close) => (
        <DialogForm {...{ form, done, submitLabel, danger, close }}>{children}</DialogForm>
      )}
    </DialogButton>
  );
}
