// A model's figures for a period.
import { useCallback } from "react";
import type { Operator } from "../../api/clients";
import { formatSmallMoney } from "../../format/money";

export type Figures = Operator<"ModelFigures">;

/** A chart's `format`, for amounts that may be far less than a cent. */
export function useDrawnMoney(currency: string) {
  return useCallback((value: number) => formatSmallMoney(value.toFixed(12), currency), [currency]);
}
