// The first field of a form that makes a model or an endpoint.
import { TextInput, type TextInputProps } from "@mantine/core";
import { VERBATIM } from "../forms/verbatim";

export function ModelNameField(props: TextInputProps) {
  return (
    <TextInput
      data-autofocus
      label="Name"
      description="What requests give as their model. It cannot be changed later."
      placeholder="qwen3-8b"
      {...VERBATIM}
      {...props}
    />
  );
}
