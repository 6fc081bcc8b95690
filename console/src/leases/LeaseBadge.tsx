// A lease's state.
import { StateBadge } from "../display/badges";
import type { Lease } from "./lease";

/** One that was ended on purpose before it ever ran is `failed`, though nothing went wrong. */
export function LeaseBadge({
  lease: { state, failure },
}: {
  lease: Pick<Lease, "state" | "failure">;
}) {
  return (
    <StateBadge state={state === "failed" && failure?.code === "cancelled" ? "cancelled" : state} />
  );
}
