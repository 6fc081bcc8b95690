// A table's column for one of a row's counts.
import type { Column } from "../../display/DataTable";
import { formatNumber } from "../../format/quantity";

export function counted<Key extends string>(header: string, key: Key): Column<Record<Key, number>> {
  return { header, kind: "number", cell: (row) => formatNumber(row[key]) };
}
