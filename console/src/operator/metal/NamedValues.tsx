// Firmware versions or BIOS settings, which are too many to show until they are asked for.
import { Mono } from "../../display/Copy";
import { Facts } from "../../display/Panel";
import { plural } from "../../format/quantity";

export function NamedValues({ values, noun }: { values: Record<string, string>; noun: string }) {
  const entries = Object.entries(values);
  if (entries.length === 0) return "None";
  return (
    <details>
      <summary>{plural(entries.length, noun)}</summary>
      <Facts
        facts={Object.fromEntries(
          entries.map(([name, value]) => [name, <Mono key={name}>{value}</Mono>]),
        )}
      />
    </details>
  );
}
