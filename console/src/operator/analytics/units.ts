// How a figure of each unit is written.
import { useMemo } from "react";
import type { Operator } from "../../api/clients";
import { formatCompact } from "../../format/quantity";
import { formatDuration } from "../../format/time";
import { useMoneyFormats } from "../economics/money";
import { formatQuantity, formatShare } from "../figures";

type Unit = Operator<"Measure">["unit"];

interface Formats {
  /** For the API's decimal string. */
  exact: (value: string) => string;
  drawn: (value: number) => string;
  tick: (value: number) => string;
}

function plain(format: (value: number) => string, tick = format): Formats {
  return { exact: (value) => format(Number(value)), drawn: format, tick };
}

export function useUnits(): Record<Unit, Formats> {
  const money = useMoneyFormats();
  return useMemo(
    () => ({
      count: plain(formatQuantity, formatCompact),
      gpu_hours: plain(formatQuantity, formatCompact),
      money: { exact: money.money, drawn: money.drawn, tick: money.tick },
      percent: plain(formatShare),
      seconds: plain((value) =>
        value < 60 ? `${formatQuantity(value)} s` : formatDuration(value),
      ),
      weeks: plain((value) => `${formatQuantity(value)} ${value === 1 ? "week" : "weeks"}`),
      ratio: plain(formatQuantity),
    }),
    [money],
  );
}
