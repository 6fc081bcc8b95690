// Facts that follow from a volume's fields.
import type { Tenant } from "../api/clients";
import { formatBytes } from "../format/quantity";

export type Volume = Tenant<"Volume">;
export type Copy = Tenant<"VolumeCopy">;

/** Whether it has failed, is being wiped, or is no more. */
export function isPastUse({ state }: Volume): boolean {
  return ["failed", "wiping", "wiped", "lost"].includes(state);
}

export function isGrowing({ state, size_bytes, delivered_bytes }: Volume): boolean {
  return state === "ready" && delivered_bytes < size_bytes;
}

/** Whether a node is at work on it. A growth that was put off may wait for days. */
export function isChanging(volume: Volume): boolean {
  return (
    ["preparing", "moving", "wiping"].includes(volume.state) ||
    (isGrowing(volume) && !volume.failure)
  );
}

export function describeSize(volume: Volume): string {
  const size = formatBytes(volume.size_bytes);
  return isGrowing(volume) ? `${formatBytes(volume.delivered_bytes)}, growing to ${size}` : size;
}
