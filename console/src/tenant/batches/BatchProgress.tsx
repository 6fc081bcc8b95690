// How many of a batch's requests have been answered.
import { Progress, Text } from "@mantine/core";
import { formatNumber, plural } from "../../format/quantity";
import type { Batch } from "./batch";

export function BatchProgress({ batch }: { batch: Batch }) {
  const { total, completed, failed } = batch.request_counts;
  if (total === 0) return null;
  return (
    <div style={{ minWidth: "10rem" }}>
      <Text>
        {formatNumber(completed)} of {plural(total, "request")} done
        {failed > 0 && `, ${formatNumber(failed)} failed`}
      </Text>
      <Progress.Root size="sm" mt={4} aria-hidden>
        <Progress.Section withAria={false} value={(100 * completed) / total} />
        <Progress.Section withAria={false} value={(100 * failed) / total} color="red" />
      </Progress.Root>
    </div>
  );
}
