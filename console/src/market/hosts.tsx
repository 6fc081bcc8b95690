// Whose machine a listing or a lease is on.
import { Badge } from "@mantine/core";
import type { Lease } from "../leases/lease";

export const THIRD_PARTY_MEANS =
  "The host’s owner has root on it, and can read everything that runs or is stored there, secrets included.";

/** Another operator runs it, so it has no browser terminal, port links, GPU reset or move. */
export function isAtSource({ third_party }: Lease): boolean {
  return third_party?.kind === "source";
}

export function ThirdPartyMark() {
  return (
    <Badge component="span" color="yellow" title={THIRD_PARTY_MEANS}>
      Third party
    </Badge>
  );
}
