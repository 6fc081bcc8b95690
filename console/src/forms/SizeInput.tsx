// A field for a size in GiB, which may have a fraction.
import { Text, TextInput, type TextInputProps } from "@mantine/core";
import type { Rule } from "./rules";

const GIB = 2 ** 30;

export const size: Rule = (text) =>
  /^\d{1,7}(\.\d+)?$/.test(text.trim()) && Number(text) > 0
    ? null
    : "Enter a size, such as 100 or 0.5.";

export function bytesOf(text: string): number {
  return Math.round(Number(text) * GIB);
}

export function typedSize(bytes: number): string {
  return String(bytes / GIB);
}

export function SizeInput(props: TextInputProps) {
  return (
    <TextInput
      inputMode="decimal"
      autoComplete="off"
      rightSection={<Text c="dimmed">GiB</Text>}
      rightSectionWidth={52}
      rightSectionPointerEvents="none"
      {...props}
    />
  );
}
