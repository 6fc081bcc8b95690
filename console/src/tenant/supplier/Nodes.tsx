// A supplier's nodes.
import { Server } from "lucide-react";
import { call, tenantApi } from "../../api/clients";
import { useStorefront } from "../../brand/storefront";
import { TwoLines } from "../../display/DataTable";
import { PagedTable } from "../../display/PagedTable";
import { Panel } from "../../display/Panel";
import { TextLink } from "../../display/TextLink";
import { formatExactMoney } from "../../format/money";
import { formatGpus } from "../../format/quantity";
import { standingColumns } from "../../market/nodeColumns";
import { AddNode } from "./AddNode";
import { NodeBadge } from "../../market/NodeBadge";
import { useMaySupply, type SuppliedNode } from "./queries";

export function Nodes() {
  const { currency } = useStorefront();
  const price = (amount: string | null) => amount && formatExactMoney(amount, currency);
  return (
    <Panel flush title="Nodes" actions={useMaySupply() && <AddNode />}>
      <PagedTable<SuppliedNode>
        label="Nodes"
        queryKey={["supplied-nodes"]}
        load={(query) => call(tenantApi.GET("/v1/supplied-nodes", { params: { query } }))}
        refreshMs={5000}
        rowKey={({ id }) => id}
        empty={{ icon: Server, title: "No nodes yet", text: "A node is a Linux host with GPUs." }}
        columns={[
          {
            header: "Node",
            cell: ({ id, name, region }) => (
              <TwoLines under={region}>
                <TextLink href={`/supplier/nodes/${id}`}>{name}</TextLink>
              </TwoLines>
            ),
          },
          { header: "State", cell: (node) => <NodeBadge node={node} /> },
          { header: "GPUs", cell: ({ claimed }) => `${claimed.gpus} × ${claimed.gpu_model}` },
          { header: "Leased", kind: "number", cell: ({ leased }) => formatGpus(leased) },
          ...standingColumns(price),
        ]}
      />
    </Panel>
  );
}
