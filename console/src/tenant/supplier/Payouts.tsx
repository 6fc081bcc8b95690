// A supplier's payout statements, newest first.
import { HandCoins } from "lucide-react";
import { call, tenantApi, type Tenant } from "../../api/clients";
import { PagedTable } from "../../display/PagedTable";
import { Panel } from "../../display/Panel";
import { TextLink } from "../../display/TextLink";
import { formatMoney } from "../../format/money";
import { formatTime } from "../../format/time";

export function Payouts() {
  return (
    <Panel flush title="Payouts">
      <PagedTable<Tenant<"Payout">>
        label="Payouts"
        queryKey={["payouts"]}
        load={(page) =>
          call(tenantApi.GET("/v1/payouts", { params: { query: { ...page, newest_first: true } } }))
        }
        rowKey={({ id }) => id}
        empty={{
          icon: HandCoins,
          title: "No payouts yet",
          text: "Each comes with a signed statement.",
        }}
        columns={[
          {
            header: "Statement",
            cell: ({ id, number }) => (
              <TextLink href={`/supplier/payouts/${id}`}>Payout {number}</TextLink>
            ),
          },
          { header: "Issued", cell: ({ issued_at }) => formatTime(issued_at) },
          { header: "To", cell: ({ payee }) => payee.name },
          {
            header: "Total",
            kind: "number",
            cell: ({ total, currency }) => formatMoney(total, currency),
          },
        ]}
      />
    </Panel>
  );
}
