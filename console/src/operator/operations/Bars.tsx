// A few amounts, each drawn against the largest.
import { Group, Progress, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";

interface Bar {
  key: string;
  name: ReactNode;
  amount: number;
  /** The amount in words, and a quieter remark on it. */
  figure: string;
  remark: string;
  colour?: string;
}

export function Bars({ label, bars }: { label: string; bars: Bar[] }) {
  const largest = Math.max(1, ...bars.map(({ amount }) => amount));
  return (
    <Stack component="ul" aria-label={label} gap="md" m={0} p={0} style={{ listStyle: "none" }}>
      {bars
        .toSorted((a, b) => b.amount - a.amount)
        .map(({ key, name, amount, figure, remark, colour }) => (
          <li key={key}>
            <Group justify="space-between" gap={4} mb={6}>
              <Group gap="xs" fz="sm" fw={550}>
                {name}
              </Group>
              <Text>
                {figure}{" "}
                <Text span c="dimmed">
                  · {remark}
                </Text>
              </Text>
            </Group>
            <Progress aria-hidden color={colour} value={Math.max(1, (100 * amount) / largest)} />
          </li>
        ))}
    </Stack>
  );
}
