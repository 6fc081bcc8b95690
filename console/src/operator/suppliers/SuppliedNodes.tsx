// Third parties' nodes: how each is listed, what was measured of it, and its record.
import { Stack } from "@mantine/core";
import { Server } from "lucide-react";
import { call, operatorApi, type Operator } from "../../api/clients";
import { sentence } from "../../api/problem";
import { useStorefront } from "../../brand/storefront";
import { Simulated } from "../../display/badges";
import { TwoLines } from "../../display/DataTable";
import { PagedTable } from "../../display/PagedTable";
import { Facts, Panel } from "../../display/Panel";
import { formatPrice } from "../../format/money";
import { formatGpus, humanise } from "../../format/quantity";
import { formatSpan, formatTime } from "../../format/time";
import { DialogButton, ROW_BUTTON } from "../../forms/DialogButton";
import { FigureTable } from "../../market/FigureTable";
import { formatScore } from "../../market/listing";
import { standingColumns } from "../../market/nodeColumns";
import { NodeBadge } from "../../market/NodeBadge";
import { NodeLink } from "../links";
import { OwnerLink } from "./OwnerLink";

type SuppliedNode = Operator<"SuppliedNode">;

const PARTS = ["uptime", "starts", "hardware", "latency"] as const;

function Details({ node, node: { verification, reliability, listing } }: { node: SuppliedNode }) {
  return (
    <Stack>
      <Facts
        facts={{
          "Off sale": node.off_sale_reasons.map(sentence).join(" "),
          Verification: (
            <TwoLines under={verification.detail && sentence(verification.detail)}>
              {humanise(verification.state)}
            </TwoLines>
          ),
          Reliability: node.has_joined && (
            <TwoLines
              under={PARTS.map(
                (part) => `${humanise(part)} ${formatScore(reliability[part])}`,
              ).join(" × ")}
            >
              {formatScore(reliability.score)}
            </TwoLines>
          ),
          Notice: listing?.notice && formatSpan(listing.notice),
          "Leases end": node.leases_end_at && formatTime(node.leases_end_at),
        }}
      />
      <Panel flush>
        <FigureTable claimed={node.claimed} measured={verification.measured} />
      </Panel>
    </Stack>
  );
}

/** Everybody's, unless `org` names one supplier. */
export function SuppliedNodes({ org }: { org?: string }) {
  const { currency } = useStorefront();
  const price = (amount: string | null) => amount && formatPrice(amount, currency);
  return (
    <PagedTable<SuppliedNode>
      label="Supplied nodes"
      queryKey={["supplied-nodes", org]}
      load={(page) =>
        call(
          operatorApi.GET("/operator/v1/supplied-nodes", { params: { query: { ...page, org } } }),
        )
      }
      rowKey={({ id }) => id}
      empty={{
        icon: Server,
        title: "No supplied nodes",
        text: "A supplier adds its own, once it is approved.",
      }}
      columns={[
        {
          header: "Node",
          cell: ({ node, name, region, has_joined }) => (
            <TwoLines under={region}>
              {has_joined ? <NodeLink id={node} name={name} /> : name}
            </TwoLines>
          ),
        },
        !org && {
          header: "Supplier",
          cell: (node) => <OwnerLink org={node.org} name={node.supplier} />,
        },
        { header: "State", cell: (node) => <NodeBadge node={node} /> },
        {
          header: "GPUs",
          cell: ({ claimed, leased, simulated }) => (
            <TwoLines under={`${formatGpus(leased)} leased`}>
              {claimed.gpu_model ? `${claimed.gpus} × ${claimed.gpu_model}` : "None"}{" "}
              {simulated && <Simulated />}
            </TwoLines>
          ),
        },
        ...standingColumns(price),
        {
          header: "Actions",
          kind: "actions",
          cell: (node) => (
            <DialogButton
              {...ROW_BUTTON}
              label="Details"
              aria-label={`Details of ${node.name}`}
              title={node.name}
              dialogSize="lg"
            >
              {() => <Details node={node} />}
            </DialogButton>
          ),
        },
      ]}
    />
  );
}
