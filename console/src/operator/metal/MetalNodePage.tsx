// One metal node: where it is in its life, what it is made of, and what has happened to it.
import { useQuery } from "@tanstack/react-query";
import { ScrollText } from "lucide-react";
import { useParams } from "wouter";
import { call, operatorApi } from "../../api/clients";
import { sentence } from "../../api/problem";
import { Simulated } from "../../display/badges";
import { Mono } from "../../display/Copy";
import { DataTable } from "../../display/DataTable";
import { NameLink } from "../../display/NameLink";
import { Columns, Facts, Panel } from "../../display/Panel";
import { When } from "../../display/When";
import { Allowed } from "../controls/Allowed";
import { LoadedPage } from "../controls/LoadedPage";
import { NodeLink } from "../links";
import { LIVE_MS } from "../queries";
import { BmcPassword } from "./BmcPassword";
import { ChangeUse } from "./ChangeUse";
import { USE_NAMES, type MetalNode } from "./metal";
import { MetalBadges } from "./MetalBadges";
import { Hardware, Inventory } from "./MetalParts";
import { OffSale } from "./OffSale";
import { Retry } from "./Retry";
import { BOOT_NAMES, TRUST_NAMES, trustOf } from "./settings";

function Details({ node, node: { settings } }: { node: MetalNode }) {
  const mono = (text: string | null) => text && <Mono>{text}</Mono>;
  return (
    <Panel title="Details">
      <Facts
        facts={{
          Node: <NodeLink id={node.id} name={node.name} />,
          "Sold as": USE_NAMES[node.use],
          "Stage began": <When time={node.since} />,
          Lease: node.lease && <NameLink list="leases" id={node.lease} />,
          "Serial number": mono(settings.serial),
          BMC: mono(settings.bmc),
          "BMC user": mono(settings.bmc_user),
          Certificate: TRUST_NAMES[trustOf(settings)],
          "Public key": mono(settings.bmc_pin),
          Address: mono(settings.address),
          Gateway: mono(settings.gateway),
          Port: `${settings.port} of ${settings.switch}`,
          "MAC address": mono(settings.mac),
          "Second port": settings.private_port,
          "Second MAC": mono(settings.private_mac),
          Installer: BOOT_NAMES[settings.boot ?? "pxe"],
          "Boot drive": mono(settings.boot_drive) ?? "The smallest",
        }}
      />
    </Panel>
  );
}

function Log({ node }: { node: MetalNode }) {
  return (
    <Panel title="Log" flush>
      <DataTable
        label="Log"
        rows={node.log.map((entry, number) => ({ ...entry, number })).reverse()}
        rowsAtATime={15}
        rowKey={({ number }) => number}
        columns={[
          { header: "What happened", cell: ({ message }) => sentence(message) },
          { header: "When", kind: "number", cell: ({ at }) => <When time={at} /> },
        ]}
        empty={{ icon: ScrollText, title: "Nothing has happened yet" }}
      />
    </Panel>
  );
}

export default function MetalNodePage() {
  const { id } = useParams<{ id: string }>();
  const query = useQuery({
    queryKey: ["metal-node", id],
    queryFn: () => call(operatorApi.GET("/operator/v1/metal/{id}", { params: { path: { id } } })),
    refetchInterval: LIVE_MS,
  });
  return (
    <LoadedPage
      query={query}
      title="Metal node"
      back={{ href: "/metal", label: "Metal" }}
      heading={(node) => ({
        title: node.name,
        description: !node.trouble && node.progress && sentence(node.progress),
        badges: (
          <>
            <MetalBadges node={node} />
            {node.inventory?.simulated && <Simulated />}
          </>
        ),
        actions: (
          <Allowed to="administer_cloud">
            <Retry node={node} />
            <BmcPassword node={node} />
            <ChangeUse node={node} />
          </Allowed>
        ),
      })}
    >
      {(node) => (
        <>
          <OffSale node={node} />
          <Columns aside={<Details node={node} />}>
            <Log node={node} />
            <Inventory node={node} />
            <Hardware node={node} />
          </Columns>
        </>
      )}
    </LoadedPage>
  );
}
