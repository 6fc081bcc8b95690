// The state of a batch.
import { StateBadge } from "../../display/badges";
import type { Batch } from "./batch";

const COLOURS: Partial<Record<Batch["status"], string>> = {
  validating: "blue",
  in_progress: "blue",
  finalizing: "blue",
  cancelling: "yellow",
  completed: "green",
  expired: "red",
};

export function BatchBadge({ batch: { status, waiting_for } }: { batch: Batch }) {
  if (waiting_for) return <StateBadge state="waiting" />;
  return <StateBadge state={status} color={COLOURS[status]} />;
}
