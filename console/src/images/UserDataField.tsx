// The input for what cloud-init is given when a machine first boots.
import { Textarea, type TextareaProps } from "@mantine/core";
import { VERBATIM } from "../forms/verbatim";

export function UserDataField(props: TextareaProps) {
  return (
    <Textarea
      label="User data"
      placeholder="#cloud-config"
      rows={4}
      resize="vertical"
      {...VERBATIM}
      {...props}
    />
  );
}

/** It is sent as it was typed, since its spaces have meaning. */
export function userDataOf(text: string): string | undefined {
  return text.trim() ? text : undefined;
}
