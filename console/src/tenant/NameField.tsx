// The first field of a form that makes a network, a volume or the like.
import { TextInput, type TextInputProps } from "@mantine/core";
import { required } from "../forms/useApiForm";

export const named = required("Enter a name.");

export function NameField(props: TextInputProps) {
  return (
    <TextInput data-autofocus label="Name" autoComplete="off" autoCapitalize="none" {...props} />
  );
}
