// A metal node's stage, and whether it is stuck there.
import { Group } from "@mantine/core";
import { StateBadge } from "../../display/badges";
import { STAGES, type MetalNode } from "./metal";

export function MetalBadges({ node: { stage, trouble } }: { node: MetalNode }) {
  return (
    <Group gap={6} display="inline-flex">
      <StateBadge state={stage} {...STAGES[stage]} />
      {trouble && <StateBadge state="needs_a_person" color="red" />}
    </Group>
  );
}
