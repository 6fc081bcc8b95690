// A form that is sent to the server: it keeps what was typed, and shows each error at its field.
import { useForm, type FormValidateInput, type UseFormReturnType } from "@mantine/form";
import { useState, type FormEvent } from "react";
import { refresh } from "../api/cache";
import { describeError, fieldIn, hasCode, Problem, sentence } from "../api/problem";
import { followSession } from "./useAction";

interface Options<Values, Result> {
  initialValues: Values;
  validate?: FormValidateInput<Values>;
  submit: (values: Values) => Promise<Result>;
  onDone?: (result: Result, values: Values) => void;
  /** The form's field for a field of the request, or for a problem's code, where they differ. */
  fieldFor?: Record<string, string>;
}

export interface Submission {
  busy: boolean;
  /** What went wrong, if it was not about one field. */
  problem: string | null;
  /** Whether that problem is a lack of credit. */
  unpaid: boolean;
  send: (event: FormEvent<HTMLFormElement>) => void;
}

export type ApiForm<Values> = UseFormReturnType<Values> & Submission;

function inputFor(element: HTMLFormElement, path: string): HTMLElement | null {
  const found = element.querySelector<HTMLElement>(`[data-path="${CSS.escape(path)}"]`);
  return found?.querySelector<HTMLElement>("input, select, textarea") ?? found;
}

function focus(input: HTMLElement | null | undefined) {
  input?.closest("details")?.setAttribute("open", "");
  input?.focus();
}

/**
 * `env.HOME` and `ports[2]` fall back to the inputs for `env` and `ports`. What is said of
 * `scaling: max_replicas` goes to the input for `scaling.max_replicas`, if there is one.
 */
function locate(error: unknown, element: HTMLFormElement, fieldFor: Record<string, string>) {
  if (!(error instanceof Problem)) return null;
  const { name = "", message = error.detail } = error.field ?? {};
  const inner = fieldIn(message);
  if (inner && inputFor(element, `${name}.${inner.name}`))
    return { path: `${name}.${inner.name}`, message: inner.message };
  const path = [name, name.replace(/[.[].*/, ""), error.code]
    .map((candidate) => fieldFor[candidate] ?? candidate)
    .find((candidate) => candidate && inputFor(element, candidate));
  return path ? { path, message } : null;
}

export function useApiForm<Values extends object, Result>({
  initialValues,
  validate,
  submit,
  onDone,
  fieldFor = {},
}: Options<Values, Result>): ApiForm<Values> {
  const form = useForm<Values>({ initialValues, validate });
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState<unknown>(null);

  async function sendValues(element: HTMLFormElement) {
    setFailure(null);
    const { hasErrors, errors } = form.validate();
    if (hasErrors) {
      const inputs = [...element.querySelectorAll<HTMLElement>("[data-path]")];
      const first = inputs.find((input) => (input.dataset.path ?? "") in errors)?.dataset.path;
      return focus(first ? inputFor(element, first) : null);
    }

    setBusy(true);
    try {
      const values = form.getValues();
      const result = await submit(values);
      onDone?.(result, values);
      void refresh();
    } catch (error) {
      const place = locate(error, element, fieldFor);
      if (place) {
        form.setFieldError(place.path, sentence(place.message));
        focus(inputFor(element, place.path));
      } else {
        setFailure(error);
        followSession(error);
      }
    } finally {
      setBusy(false);
    }
  }

  function send(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    // React passes a dialog's events up to a form that it was opened from.
    event.stopPropagation();
    if (!busy) void sendValues(event.currentTarget);
  }

  const problem = failure === null ? null : describeError(failure);
  return { ...form, busy, problem, unpaid: hasCode(failure, "insufficient_credit"), send };
}

/** A rule for `validate`. */
export function required(message: string) {
  return (value: unknown) => (String(value ?? "").trim() === "" ? message : null);
}
