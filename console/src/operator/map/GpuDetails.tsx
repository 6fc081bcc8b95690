// A GPU's health and holders, for the map's tip and its dialog.
import { Group, Stack, Text } from "@mantine/core";
import { sentence } from "../../api/problem";
import { StateBadge } from "../../display/badges";
import { Mono } from "../../display/Copy";
import { TextLink } from "../../display/TextLink";
import { plural } from "../../format/quantity";
import { CLASS_NAMES, isShare } from "../../leases/isolation";
import { CustomerLink, LeaseLink, NodeLink } from "../links";
import { historyPath } from "../repairs/repair";
import { conditionOf, CONDITIONS, heldEighths, type MapGpu, type MapNode } from "./conditions";
import { Eighths } from "./Eighths";

// More would run off the screen.
const HOLDERS_IN_A_TIP = 3;

interface Props {
  node: MapNode;
  gpu: MapGpu;
  /** A tip cannot be reached, so it has no links. */
  linked?: boolean;
}

export function GpuDetails({ node, gpu, linked }: Props) {
  const condition = conditionOf(node, gpu);
  const { label, meaning, colour } = CONDITIONS[condition];
  const listed = gpu.holders.slice(0, linked ? undefined : HOLDERS_IN_A_TIP);
  const unlisted = gpu.holders.length - listed.length;
  return (
    <Stack gap="xs">
      <Group justify="space-between" gap="xs">
        <Text fw={600}>
          {linked ? <NodeLink id={node.id} name={node.name} /> : node.name} · GPU {gpu.index}
        </Text>
        <StateBadge state={condition} label={label} color={colour} />
      </Group>
      <Eighths condition={condition} shares={gpu.holders.map((holder) => holder.eighths)} />
      {isShare(gpu.isolation) && (
        <Text>{plural(gpu.holders.length, `${CLASS_NAMES[gpu.isolation]} share`)}</Text>
      )}
      {listed.map((holder) => (
        <Group key={holder.lease} justify="space-between" wrap="nowrap" align="flex-start">
          <div>
            <Text fw={500}>
              {linked ? (
                <CustomerLink id={holder.org} name={holder.organisation} />
              ) : (
                holder.organisation
              )}
            </Text>
            <Text c="dimmed">
              Lease{" "}
              {linked ? (
                <LeaseLink id={holder.lease} name={holder.lease_name} inline />
              ) : (
                holder.lease_name
              )}
            </Text>
          </div>
          <Text flex="none">{holder.eighths} of 8 eighths</Text>
        </Group>
      ))}
      {unlisted > 0 && <Text c="dimmed">Open it for {plural(unlisted, "more lease")}.</Text>}
      {condition === "leased" ? (
        heldEighths(gpu) < 8 && <Text>{8 - heldEighths(gpu)} of 8 eighths are free.</Text>
      ) : (
        <Text>{meaning}</Text>
      )}
      {node.online && node.off_sale_reasons.length > 0 && (
        <Text>{sentence(`The node is off sale: ${node.off_sale_reasons.join("; ")}`)}</Text>
      )}
      <Text size="xs" c="dimmed">
        {node.gpu_model}
        {node.simulated && " (simulated)"}
      </Text>
      {linked && <Mono>{gpu.uuid}</Mono>}
      {linked && (
        <Text>
          <TextLink href={historyPath(gpu.uuid)}>This card’s repairs</TextLink>
        </Text>
      )}
    </Stack>
  );
}
