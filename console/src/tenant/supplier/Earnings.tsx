// The supplier's side of each charge, newest first.
import { Coins } from "lucide-react";
import { call, tenantApi, type Tenant } from "../../api/clients";
import { useStorefront } from "../../brand/storefront";
import { TwoLines } from "../../display/DataTable";
import { PagedTable } from "../../display/PagedTable";
import { Panel } from "../../display/Panel";
import { formatPrice } from "../../format/money";
import { formatGpus, humanise } from "../../format/quantity";
import { formatDuration, formatTime } from "../../format/time";
import { useNodeNames } from "./queries";
import { takingColumns } from "../../market/takings";

export function Earnings() {
  const { currency } = useStorefront();
  const nameOf = useNodeNames();
  const money = (amount: string) => formatPrice(amount, currency);
  return (
    <Panel
      flush
      title="Earnings"
      description="A running lease adds one at intervals, and another when it ends."
    >
      <PagedTable<Tenant<"Earning">>
        label="Earnings"
        queryKey={["earnings"]}
        load={(page) =>
          call(
            tenantApi.GET("/v1/earnings", { params: { query: { ...page, newest_first: true } } }),
          )
        }
        refreshMs={10_000}
        rowKey={({ id, lease }) => `${id} ${lease}`}
        empty={{ icon: Coins, title: "No earnings yet" }}
        columns={[
          {
            header: "From",
            cell: ({ from, to }) => {
              const seconds = (Date.parse(to) - Date.parse(from)) / 1000;
              return (
                <TwoLines under={seconds > 0 && `For ${formatDuration(seconds)}`}>
                  {formatTime(from)}
                </TwoLines>
              );
            },
          },
          { header: "Node", cell: ({ listing }) => nameOf(listing) },
          {
            header: "For",
            cell: ({ kind, gpu_eighths, price_per_gpu_hour }) => (
              <TwoLines
                under={
                  kind === "usage" &&
                  `${formatGpus(gpu_eighths / 8)} × ${money(price_per_gpu_hour)} per GPU-hour`
                }
              >
                {humanise(kind)}
              </TwoLines>
            ),
          },
          ...takingColumns(money),
        ]}
      />
    </Panel>
  );
}
