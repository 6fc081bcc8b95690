// How the fleet narrows from the GPUs that have joined to those that earn.
import { Group, Progress, Stack, Text } from "@mantine/core";
import type { Operator } from "../../api/clients";
import { Panel } from "../../display/Panel";
import { TextLink } from "../../display/TextLink";
import { humanise, plural } from "../../format/quantity";

const STAGES = [
  { stage: "delivered", meaning: "joined to the fleet", colour: "gray.5" },
  { stage: "healthy", meaning: "reporting, with no problem", colour: "green.5" },
  { stage: "reserved", meaning: "held by a lease", colour: "blue.4" },
  { stage: "active", meaning: "earning", colour: "blue" },
] as const;

export function Capacity({ capacity }: { capacity: Operator<"Capacity"> }) {
  return (
    <Panel
      title="Capacity"
      actions={
        <Text>
          <TextLink href="/map">Open the map</TextLink>
        </Text>
      }
    >
      <Stack gap="md">
        {STAGES.map(({ stage, meaning, colour }) => (
          <div key={stage}>
            <Group justify="space-between" gap={0} mb={6}>
              <Text fw={550}>
                {humanise(stage)}{" "}
                <Text span c="dimmed">
                  · {meaning}
                </Text>
              </Text>
              <Text>
                {plural(capacity[stage].gpus, "GPU")}{" "}
                <Text span c="dimmed">
                  on {plural(capacity[stage].nodes, "node")}
                </Text>
              </Text>
            </Group>
            <Progress
              aria-label={`${humanise(stage)} GPUs`}
              color={colour}
              value={Math.round(
                (100 * capacity[stage].gpus) / Math.max(1, capacity.delivered.gpus),
              )}
            />
          </div>
        ))}
      </Stack>
    </Panel>
  );
}
