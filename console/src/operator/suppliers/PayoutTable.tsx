// Suppliers' statements, newest first.
import { HandCoins } from "lucide-react";
import { call, operatorApi, type Operator } from "../../api/clients";
import { TwoLines } from "../../display/DataTable";
import { PagedTable } from "../../display/PagedTable";
import { formatMoney } from "../../format/money";
import { formatTime } from "../../format/time";
import { PayoutLink, SupplierLink } from "../links";

/** Everybody's, unless `org` names one supplier. */
export function PayoutTable({ org }: { org?: string }) {
  return (
    <PagedTable<Operator<"Payout">>
      label="Statements"
      queryKey={["payouts", org]}
      load={(page) =>
        call(
          operatorApi.GET("/operator/v1/payouts", {
            params: { query: { ...page, org, newest_first: true } },
          }),
        )
      }
      pageSize={10}
      rowKey={({ id }) => id}
      empty={{ icon: HandCoins, title: "No payouts yet" }}
      columns={[
        {
          header: "Statement",
          cell: ({ id, number }) => (
            <TwoLines>
              <PayoutLink id={id} name={`Payout ${number}`} />
            </TwoLines>
          ),
        },
        !org && {
          header: "Supplier",
          cell: (payout) => <SupplierLink id={payout.org} name={payout.supplier} />,
        },
        { header: "Issued", cell: ({ issued_at }) => formatTime(issued_at) },
        {
          header: "Total",
          kind: "number",
          cell: ({ total, currency }) => formatMoney(total, currency),
        },
      ]}
    />
  );
}
