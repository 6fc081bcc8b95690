// A field for a date and a time, in the browser's zone.
import { TextInput, type TextInputProps } from "@mantine/core";

const ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone.replaceAll("_", " ");
const MINUTE_MS = 60_000;

/** Rounded up to the minute, so that it is never before a start that the server gave. */
export function typed(time: number): string {
  const date = new Date(Math.ceil(time / MINUTE_MS) * MINUTE_MS);
  return new Date(date.getTime() - date.getTimezoneOffset() * MINUTE_MS).toISOString().slice(0, 16);
}

export function sent(text: string): string | undefined {
  return Number.isNaN(Date.parse(text)) ? undefined : new Date(text).toISOString();
}

export function TimeField({ description, ...input }: TextInputProps & { description?: string }) {
  return (
    <TextInput
      type="datetime-local"
      max="9999-12-31T23:59"
      description={`In your time zone, ${ZONE}.${description ? ` ${description}` : ""}`}
      {...input}
    />
  );
}
