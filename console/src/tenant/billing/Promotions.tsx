// Promotional credit, for an organisation that has been given any.
import { useQuery } from "@tanstack/react-query";
import { call, everyPage, tenantApi } from "../../api/clients";
import { useStorefront } from "../../brand/storefront";
import { StateBadge } from "../../display/badges";
import { DataTable, TwoLines } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { useNow } from "../../display/When";
import { formatMoney } from "../../format/money";
import { formatTime } from "../../format/time";

export function Promotions() {
  const { currency } = useStorefront();
  const now = useNow();
  const query = useQuery({
    queryKey: ["promotions"],
    queryFn: () =>
      everyPage((query) => call(tenantApi.GET("/v1/promotions", { params: { query } }))),
  });
  if (!query.data?.length && !query.error) return null;
  return (
    <Panel
      flush
      title="Promotional credit"
      description="It is spent first and taken off invoices. What is left when it expires is lost."
    >
      <Loaded query={query}>
        {(promotions) => (
          <DataTable
            label="Promotional credit"
            rows={promotions.toReversed()}
            rowsAtATime={10}
            rowKey={({ id }) => id}
            empty={{ title: "No promotional credit" }}
            columns={[
              {
                header: "Given",
                cell: ({ amount, note }) => (
                  <TwoLines under={note}>{formatMoney(amount, currency)}</TwoLines>
                ),
              },
              {
                header: "State",
                cell: ({ spent, expires_at }) => (
                  <StateBadge
                    state={!spent ? "active" : Date.parse(expires_at) > now ? "used_up" : "expired"}
                  />
                ),
              },
              { header: "Expires", cell: ({ expires_at }) => formatTime(expires_at) },
              {
                header: "Not yet on an invoice",
                kind: "number",
                cell: ({ remaining }) => formatMoney(remaining, currency),
              },
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}
