// Chooses a UTC month to report on.
import { NativeSelect } from "@mantine/core";
import { useState } from "react";
import { formatMonth } from "../../format/time";

export function startOfMonth(today: Date, monthsAgo: number): string {
  return new Date(Date.UTC(today.getUTCFullYear(), today.getUTCMonth() - monthsAgo)).toISOString();
}

export function useMonth() {
  const [today] = useState(() => new Date());
  const [monthsAgo, setMonthsAgo] = useState(0);
  const period = { from: startOfMonth(today, monthsAgo), to: startOfMonth(today, monthsAgo - 1) };
  const picker = (
    <NativeSelect
      aria-label="Month"
      data={Array.from({ length: 13 }, (_, ago) => ({
        value: String(ago),
        label: formatMonth(startOfMonth(today, ago)),
      }))}
      value={monthsAgo}
      onChange={(event) => setMonthsAgo(Number(event.target.value))}
    />
  );
  return { period, picker };
}
