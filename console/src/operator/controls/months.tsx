// Chooses a UTC month to report on.
import { NativeSelect } from "@mantine/core";
import { useState } from "react";

const NAME = new Intl.DateTimeFormat("en-GB", { month: "long", year: "numeric", timeZone: "UTC" });

export function useMonth() {
  const [today] = useState(() => new Date());
  const [monthsAgo, setMonthsAgo] = useState(0);
  const startOf = (ago: number) =>
    new Date(Date.UTC(today.getUTCFullYear(), today.getUTCMonth() - ago));
  const period = {
    from: startOf(monthsAgo).toISOString(),
    to: startOf(monthsAgo - 1).toISOString(),
  };
  const picker = (
    <NativeSelect
      aria-label="Month"
      data={Array.from({ length: 13 }, (_, ago) => ({
        value: String(ago),
        label: NAME.format(startOf(ago)),
      }))}
      value={monthsAgo}
      onChange={(event) => setMonthsAgo(Number(event.target.value))}
    />
  );
  return { period, picker };
}
