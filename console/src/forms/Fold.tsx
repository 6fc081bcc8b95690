// A part of a form that stays closed until it is wanted, or until one of its fields is wrong.
import { Stack, Text } from "@mantine/core";
import { useState, type ReactNode } from "react";

interface Props {
  title: string;
  hint?: string;
  startsOpen?: boolean;
  children: ReactNode;
}

export function Fold({ title, hint, startsOpen, children }: Props) {
  const [open] = useState(startsOpen);
  return (
    <details open={open} style={{ borderTop: "1px solid var(--line)", paddingTop: 12 }}>
      <summary>
        <Text span fw={600}>
          {title}
        </Text>{" "}
        <Text span c="dimmed" ml={4}>
          {hint}
        </Text>
      </summary>
      <Stack mt="sm">{children}</Stack>
    </details>
  );
}
