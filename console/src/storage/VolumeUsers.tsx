// The leases that have a volume, and where.
import { Mono } from "../display/Copy";
import { TextLink } from "../display/TextLink";
import type { Volume } from "./volume";

export function VolumeUsers({ volume: { leases } }: { volume: Volume }) {
  if (leases.length === 0) return "None";
  return leases.map(({ lease, name, path }) => (
    <div key={lease}>
      <TextLink inline href={`/leases/${lease}`}>
        {name}
      </TextLink>{" "}
      at <Mono>{path}</Mono>
    </div>
  ));
}
