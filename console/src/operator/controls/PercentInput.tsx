// A field for a number of percent.
import { Text, TextInput, type TextInputProps } from "@mantine/core";

export function PercentInput(props: TextInputProps) {
  return (
    <TextInput
      inputMode="decimal"
      autoComplete="off"
      rightSection={<Text c="dimmed">%</Text>}
      rightSectionPointerEvents="none"
      {...props}
    />
  );
}
