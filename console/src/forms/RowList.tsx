// A list in a form whose rows are added and removed, with a place for what the server says of each.
import { ActionIcon, Button, Divider, Group } from "@mantine/core";
import type { FormErrors } from "@mantine/form";
import { Plus, X } from "lucide-react";
import { useRef, type ReactNode } from "react";
import { FieldGroup } from "./FieldGroup";

export interface ListForm {
  errors: FormErrors;
  clearErrors: () => void;
}

interface Props<Row> {
  form: ListForm;
  /** The list's name in the request. */
  path: string;
  /** What a row is called: `rule` gives "Add a rule", "Rule 1" and "Remove rule 1". */
  noun: string;
  rows: Row[];
  onChange: (rows: Row[]) => void;
  /** The row that would be added. With none, no more can be. */
  next: Row | undefined;
  children: (row: Row, change: (part: Partial<Row>) => void, index: number) => ReactNode;
}

export function RowList<Row>({ form, path, noun, rows, onChange, next, children }: Props<Row>) {
  const adder = useRef<HTMLButtonElement>(null);
  function set(changed: Row[]) {
    // Errors are kept by position.
    form.clearErrors();
    onChange(changed);
  }
  function remove(index: number) {
    set(rows.filter((_, other) => other !== index));
    adder.current?.focus();
  }
  return (
    <FieldGroup form={form} path={path}>
      {rows.map((row, index) => (
        <FieldGroup key={index} form={form} path={`${path}[${index}]`}>
          {index > 0 && <Divider hiddenFrom="sm" />}
          <Group
            role="group"
            aria-label={`${noun} ${index + 1}`}
            gap="xs"
            align="flex-start"
            wrap="nowrap"
          >
            <Group gap="xs" align="flex-start" flex={1} miw={0}>
              {children(
                row,
                (part) => set(rows.map((each) => (each === row ? { ...row, ...part } : each))),
                index,
              )}
            </Group>
            <ActionIcon
              variant="subtle"
              color="gray"
              mt={32}
              aria-label={`Remove ${noun} ${index + 1}`}
              onClick={() => remove(index)}
            >
              <X size={16} />
            </ActionIcon>
          </Group>
        </FieldGroup>
      ))}
      <div>
        {/* It is never quite disabled, because a disabled button loses the keyboard's focus. */}
        <Button
          ref={adder}
          variant="default"
          size="xs"
          leftSection={<Plus size={14} />}
          aria-disabled={!next}
          data-disabled={!next || undefined}
          onClick={() => next && set([...rows, { ...next }])}
        >
          Add a {noun}
        </Button>
      </div>
    </FieldGroup>
  );
}
