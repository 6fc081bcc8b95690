// Token usage, added up by one thing, the dearest first.
import type { ReactNode } from "react";
import type { Tenant } from "../../api/clients";
import { DataTable } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { compare } from "../../format/decimal";
import { formatSmallMoney } from "../../format/money";
import { formatNumber } from "../../format/quantity";
import { totalsBy, type Line } from "./totals";

interface Props {
  usage: Tenant<"TokenUsage">;
  /** The first column's header. */
  by: string;
  groupOf: (line: Line) => string;
  nameOf: (line: Line) => ReactNode;
}

const count = (header: string, name: keyof Line["counts"]) =>
  ({ header, kind: "number", cell: ({ counts }: Line) => formatNumber(counts[name]) }) as const;

export function TokenTable({ usage, by, groupOf, nameOf }: Props) {
  const what = by.toLowerCase();
  return (
    <Panel flush title={`By ${what}`}>
      <DataTable
        label={`Tokens by ${what}`}
        rows={totalsBy(usage.lines, groupOf).toSorted((a, b) => compare(b.amount, a.amount))}
        rowsAtATime={25}
        rowKey={groupOf}
        empty={{ title: "No tokens in this period" }}
        columns={[
          { header: by, cell: nameOf },
          count("Requests", "requests"),
          count("Input", "input_tokens"),
          count("Of which cached", "cached_tokens"),
          count("Output", "output_tokens"),
          {
            header: "Amount",
            kind: "number",
            cell: ({ amount }) => formatSmallMoney(amount, usage.currency),
          },
        ]}
      />
    </Panel>
  );
}
