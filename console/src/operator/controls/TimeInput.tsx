// A field for a date and a time, in the browser's zone.
import { TextInput, type TextInputProps } from "@mantine/core";

export function typedTime(time: string | number): string {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

export function timeOf(typed: string): string {
  return new Date(typed).toISOString();
}

export function TimeInput(props: TextInputProps) {
  return <TextInput type="datetime-local" max="9999-12-31T23:59" {...props} />;
}
