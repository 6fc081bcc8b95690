// Why a lease is stopped, what it still costs, and how long its disk is kept.
import { Alert } from "@mantine/core";
import { CirclePause } from "lucide-react";
import { formatTime } from "../../format/time";
import type { Lease } from "../../leases/lease";
import { useTimeline } from "../../leases/Timeline";

function describeStop({ rental }: Lease): string {
  if (rental?.ended)
    return "Its term has ended. Extend it, or start it for export to copy its data out.";
  if (rental) return "Its term keeps its GPUs, and is still billed.";
  return "It is not billed while it is stopped.";
}

export function StopNotice({ lease }: { lease: Lease }) {
  const entries = useTimeline(lease).data?.items ?? [];
  // The entry that began this stop gives the reason in its first sentence.
  const began = entries[entries.findIndex(({ state }) => state !== "stopped") - 1];
  const { failure } = lease;
  const reason = failure
    ? `Stopped, because ${failure.detail}`
    : began?.message.split(/\.(?: |$)/)[0];
  return (
    <Alert
      color={failure ? "yellow" : "gray"}
      role="status"
      icon={<CirclePause size={18} />}
      title={reason}
    >
      {describeStop(lease)}
      {lease.kept_until && ` Its disk is kept until ${formatTime(lease.kept_until)}.`}
    </Alert>
  );
}
