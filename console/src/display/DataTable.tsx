// A table of rows that are already in hand. At phone width each row becomes a card.
import { Button } from "@mantine/core";
import { useState, type ReactNode } from "react";
import classes from "./DataTable.module.css";
import { Empty, type EmptyProps } from "./states";

export interface Column<Row> {
  header: string;
  cell: (row: Row) => ReactNode;
  /** `number` is set to the right; `actions` is too, and its header is only read aloud. */
  kind?: "number" | "actions";
}

export interface TableProps<Row> {
  /** The table's accessible name. */
  label: string;
  columns: (Column<Row> | false)[];
  rowKey: (row: Row) => string | number;
  empty: EmptyProps;
}

interface Props<Row> extends TableProps<Row> {
  rows: Row[];
  /** For a list that may be long: the rest waits behind a button. */
  rowsAtATime?: number;
}

export function DataTable<Row>({ rows, rowsAtATime = Infinity, ...table }: Props<Row>) {
  const [shown, setShown] = useState(rowsAtATime);
  if (rows.length === 0) return <Empty {...table.empty} />;
  const columns = table.columns.filter((column) => column !== false);
  return (
    <div
      className={classes.scroller}
      role="region"
      aria-label={`${table.label} table`}
      tabIndex={0}
    >
      <table className={classes.table} aria-label={table.label}>
        <thead>
          <tr>
            {columns.map(({ header, kind }) => (
              <th key={header} scope="col" data-kind={kind}>
                <span>{header}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, shown).map((row) => (
            <tr key={table.rowKey(row)}>
              {columns.map(({ header, kind, cell }) => (
                <td key={header} data-label={header} data-kind={kind}>
                  <div>{cell(row)}</div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > shown && (
        <Button variant="default" size="xs" m="sm" onClick={() => setShown(shown + rowsAtATime)}>
          Show more
        </Button>
      )}
    </div>
  );
}

/** A cell's main text, with a quieter line beneath. */
export function TwoLines({ children, under }: { children: ReactNode; under?: ReactNode }) {
  return (
    <>
      <div className={classes.main}>{children}</div>
      {under && <div className={classes.under}>{under}</div>}
    </>
  );
}
