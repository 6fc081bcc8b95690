// The servers that have been delivered, whether or not they have joined.
import { Warehouse } from "lucide-react";
import { useCan } from "../../accounts/session";
import { call, operatorApi } from "../../api/clients";
import { useStorefront } from "../../brand/storefront";
import { TwoLines } from "../../display/DataTable";
import { PagedTable } from "../../display/PagedTable";
import { Panel } from "../../display/Panel";
import { formatMoney } from "../../format/money";
import { plural } from "../../format/quantity";
import { formatUtcDate } from "../../format/time";
import { DeleteButton } from "../../forms/rowButtons";
import { ImportLink } from "../imports/ImportLink";

function Remove({ name }: { name: string }) {
  return (
    <DeleteButton
      verb="Remove"
      name={name}
      title={`Remove ${name} from the inventory?`}
      done={`${name} was removed from the inventory.`}
      action={() =>
        call(operatorApi.DELETE("/operator/v1/inventory/{name}", { params: { path: { name } } }))
      }
    >
      Its purchase price leaves the fleet’s costs. If its node has joined, the node stays.
    </DeleteButton>
  );
}

export function Inventory() {
  const { currency } = useStorefront();
  const mayChange = useCan()("manage_money");
  return (
    <Panel
      flush
      title="Inventory"
      description="A server counts as delivered from its delivery, even before its node joins."
      actions={<ImportLink kind="inventory" />}
    >
      <PagedTable
        label="Inventory"
        queryKey={["inventory"]}
        load={(query) => call(operatorApi.GET("/operator/v1/inventory", { params: { query } }))}
        rowKey={({ name }) => name}
        empty={{
          icon: Warehouse,
          title: "The inventory is empty",
          text: "Without one, only the nodes that have joined count as delivered.",
        }}
        columns={[
          { header: "Server", cell: ({ name }) => <TwoLines>{name}</TwoLines> },
          { header: "GPUs", cell: ({ gpus, gpu_model }) => `${gpus} × ${gpu_model}` },
          { header: "Region", cell: ({ region }) => region },
          { header: "Delivered", cell: ({ delivered_at }) => formatUtcDate(delivered_at) },
          {
            header: "Purchase price",
            kind: "number",
            cell: ({ purchase_price: price, life_months }) =>
              price && (
                <TwoLines under={`Over ${plural(life_months, "month")}`}>
                  {formatMoney(price, currency)}
                </TwoLines>
              ),
          },
          mayChange && {
            header: "Actions",
            kind: "actions",
            cell: ({ name }) => <Remove name={name} />,
          },
        ]}
      />
    </Panel>
  );
}
