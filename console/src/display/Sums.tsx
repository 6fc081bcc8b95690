// Amounts of money in a column, and what they come to.
import { formatMoney } from "../format/money";
import classes from "./Sums.module.css";

export interface SumRow {
  label: string;
  amount: string;
  note?: string;
  /** Set under a rule, in bold. */
  total?: boolean;
}

export function Sums({ rows, currency }: { rows: (SumRow | false | null)[]; currency: string }) {
  return (
    <dl className={classes.sums}>
      {rows.map(
        (row, index) =>
          row && (
            <div key={index} data-total={row.total}>
              <dt>
                {row.label} {row.note && <small>{row.note}</small>}
              </dt>
              <dd>{formatMoney(row.amount, currency)}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
