// One size of share: what it gets, what it costs, and how many are free.
import { Group, Text } from "@mantine/core";
import type { Term } from "../../billing/terms";
import { formatBytes, formatGpus, formatNumber, formatPercent } from "../../format/quantity";
import { priceOf, type Offer, type Size } from "./offers";

export function SizeCard({ offer, size, term }: { offer: Offer; size: Size; term?: Term }) {
  return (
    <>
      <Group justify="space-between" align="baseline" gap="0 8px">
        <Text fz="md" fw={650}>
          {formatGpus(size.gpus)} GPU
        </Text>
        <Text fw={600}>{priceOf(offer, size.gpus, term)}/h</Text>
      </Group>
      <Text size="xs" c="dimmed" mt={2}>
        {formatBytes(size.memory_bytes)} memory
      </Text>
      <Text size="xs" c="dimmed">
        {formatPercent(size.compute_millis / 1000)} of compute
      </Text>
      <Text size="xs" fw={600} mt={4} c={size.available > 0 ? "green" : "red"}>
        {size.available > 0 ? `${formatNumber(size.available)} free` : "Sold out"}
      </Text>
    </>
  );
}
