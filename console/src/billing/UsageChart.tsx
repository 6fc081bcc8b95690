// Spend on each UTC day of a period.
import { useCallback } from "react";
import type { Tenant } from "../api/clients";
import { Chart } from "../charts/Chart";
import { formatMoney } from "../format/money";

const DAY = 86_400;

export function UsageChart({ usage, height }: { usage: Tenant<"Usage">; height?: number }) {
  const { currency } = usage;
  const seconds = (time: string) => Date.parse(time) / 1000;
  const first = Math.floor(seconds(usage.from) / DAY);
  const count = Math.max(1, Math.ceil(seconds(usage.to) / DAY) - first);
  const times = Array.from({ length: count }, (_, day) => (first + day) * DAY);
  const amounts = new Map(usage.days.map(({ day, amount }) => [seconds(day), Number(amount)]));
  const format = useCallback(
    (value: number) => formatMoney(value.toFixed(6), currency),
    [currency],
  );
  return (
    <Chart
      kind="days"
      label={`Spend by day, ${formatMoney(usage.amount, currency)} in all`}
      times={times}
      series={[{ name: "Spend", values: times.map((time) => amounts.get(time) ?? 0) }]}
      format={format}
      height={height}
    />
  );
}
