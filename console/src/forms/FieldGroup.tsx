// Fields that the server takes as one list, with a place for what it says of the list.
import { Input, Stack } from "@mantine/core";
import type { FormErrors } from "@mantine/form";
import type { ReactNode } from "react";

interface Props {
  form: { errors: FormErrors };
  path: string;
  children: ReactNode;
}

export function FieldGroup({ form, path, children }: Props) {
  return (
    <Stack gap="sm" data-path={path}>
      {children}
      {form.errors[path] && <Input.Error role="alert">{form.errors[path]}</Input.Error>}
    </Stack>
  );
}
