// How the fleet narrows from the GPUs that were delivered to those at work, now.
import { Group, Progress, Stack, Text } from "@mantine/core";
import type { Operator } from "../../api/clients";
import { Panel } from "../../display/Panel";
import { TextLink } from "../../display/TextLink";
import { humanise, plural } from "../../format/quantity";
import { LEVELS } from "../capacity/levels";

export function Capacity({ capacity }: { capacity: Operator<"Capacity"> }) {
  return (
    <Panel
      title="Capacity"
      actions={
        <Text>
          <TextLink href="/capacity">Over time</TextLink>
          {" · "}
          <TextLink href="/map">Open the map</TextLink>
        </Text>
      }
    >
      <Stack gap="md">
        {LEVELS.map(({ level, meaning, colour }) => (
          <div key={level}>
            <Group justify="space-between" gap={0} mb={6}>
              <Text fw={550}>
                {humanise(level)}{" "}
                <Text span c="dimmed">
                  · {meaning}
                </Text>
              </Text>
              <Text>
                {plural(capacity[level].gpus, "GPU")}{" "}
                <Text span c="dimmed">
                  on {plural(capacity[level].nodes, "node")}
                </Text>
              </Text>
            </Group>
            <Progress
              aria-label={`${humanise(level)} GPUs`}
              color={colour.replace("-", ".")}
              value={Math.round(
                (100 * capacity[level].gpus) / Math.max(1, capacity.delivered.gpus),
              )}
            />
          </div>
        ))}
      </Stack>
    </Panel>
  );
}
