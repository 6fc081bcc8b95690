// The frame of a form: its fields, the server's complaint and the buttons.
import { Alert, Button, Group, Loader, Stack } from "@mantine/core";
import { CircleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { WayToPay } from "../billing/WayToPay";
import type { Submission } from "./useApiForm";

export function FormProblem({ form }: { form: Submission }) {
  if (!form.problem) return null;
  return (
    <Alert color="red" icon={<CircleAlert size={18} />} py="sm">
      {form.problem} {form.unpaid && <WayToPay inNewTab />}
    </Alert>
  );
}

interface SubmitProps {
  form: Submission;
  children: ReactNode;
  danger?: boolean;
  wide?: boolean;
  disabled?: boolean;
}

/** It is not disabled while busy, because a disabled button loses the keyboard's focus. */
export function SubmitButton({ form, children, danger, wide, disabled }: SubmitProps) {
  return (
    <Button
      type="submit"
      color={danger ? "red" : undefined}
      fullWidth={wide}
      disabled={disabled}
      aria-busy={form.busy}
      leftSection={form.busy ? <Loader size={14} color="white" /> : undefined}
    >
      {children}
    </Button>
  );
}

interface Props {
  form: Submission;
  submitLabel: string;
  children?: ReactNode;
  onCancel?: () => void;
  danger?: boolean;
  wide?: boolean;
  disabled?: boolean;
}

export function Form({ form, submitLabel, children, onCancel, ...button }: Props) {
  return (
    <form onSubmit={form.send} noValidate>
      <Stack gap="md">
        {children}
        <FormProblem form={form} />
        <Group justify={onCancel ? "flex-end" : "flex-start"} gap="xs" mt={4}>
          {onCancel && (
            <Button variant="default" onClick={onCancel}>
              Cancel
            </Button>
          )}
          <SubmitButton form={form} {...button}>
            {submitLabel}
          </SubmitButton>
        </Group>
      </Stack>
    </form>
  );
}
