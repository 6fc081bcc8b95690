// The choice of a period, by its name or by two dates.
import { NativeSelect, TextInput } from "@mantine/core";
import { useNow } from "../display/When";
import { namedPeriods, type Period } from "./periods";

export function PeriodFields({
  period,
  change,
}: {
  period: Period;
  change: (to: Partial<Period>) => void;
}) {
  const named = namedPeriods(useNow());
  const name = Object.entries(named).find(
    ([, { first, last }]) => first === period.first && last === period.last,
  )?.[0];
  return (
    <>
      <NativeSelect
        label="Period"
        size="xs"
        value={name ?? "Chosen dates"}
        data={[...Object.keys(named), ...(name ? [] : ["Chosen dates"])]}
        onChange={({ target }) => change(named[target.value] ?? period)}
      />
      {(["first", "last"] as const).map((end) => (
        <TextInput
          key={end}
          label={end === "first" ? "From" : "To"}
          size="xs"
          type="date"
          value={period[end]}
          onChange={({ target }) => change({ [end]: target.value })}
        />
      ))}
    </>
  );
}
