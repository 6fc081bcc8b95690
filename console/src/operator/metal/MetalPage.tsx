// The servers that are enrolled for metal, and the baselines that they are held to.
import { Text } from "@mantine/core";
import { Cpu } from "lucide-react";
import { call, operatorApi } from "../../api/clients";
import { sentence } from "../../api/problem";
import { TwoLines, type Column } from "../../display/DataTable";
import { NameLink } from "../../display/NameLink";
import { PagedTable } from "../../display/PagedTable";
import { Panel } from "../../display/Panel";
import { Sections } from "../../display/Sections";
import { When } from "../../display/When";
import { Page } from "../../shell/Page";
import { Allowed } from "../controls/Allowed";
import { MetalLink } from "../links";
import { LIVE_MS } from "../queries";
import { Enrol } from "./Enrol";
import { USE_NAMES, type MetalNode } from "./metal";
import { MetalBadges } from "./MetalBadges";
import { MetalBaselines } from "./MetalBaselines";

function Stage({ node }: { node: MetalNode }) {
  const remark = node.trouble ?? node.progress;
  return (
    <>
      <MetalBadges node={node} />
      {remark && (
        <Text size="xs" c="dimmed" mt={2} maw="24rem">
          {sentence(remark)}
        </Text>
      )}
    </>
  );
}

const COLUMNS: Column<MetalNode>[] = [
  {
    header: "Server",
    cell: ({ id, name, settings }) => (
      <TwoLines under={settings.address}>
        <MetalLink id={id} name={name} />
      </TwoLines>
    ),
  },
  { header: "Stage", cell: (node) => <Stage node={node} /> },
  { header: "Since", cell: ({ since }) => <When time={since} /> },
  { header: "Sold as", cell: ({ use }) => USE_NAMES[use] },
  {
    header: "Lease",
    cell: ({ lease }) => (lease ? <NameLink list="leases" id={lease} /> : "None"),
  },
];

function Servers() {
  return (
    <Panel flush>
      <PagedTable
        label="Servers"
        queryKey={["metal"]}
        load={(query) => call(operatorApi.GET("/operator/v1/metal", { params: { query } }))}
        refreshMs={LIVE_MS}
        columns={COLUMNS}
        rowKey={({ id }) => id}
        empty={{
          icon: Cpu,
          title: "No server is enrolled",
          text: "A server is taken over by its BMC, erased and checked, and then sold whole under an offer of dedicated servers.",
        }}
      />
    </Panel>
  );
}

export default function MetalPage() {
  return (
    <Page
      title="Metal"
      description="Servers that are sold whole. Each is erased and checked between tenants."
      actions={
        <Allowed to="administer_cloud">
          <Enrol />
        </Allowed>
      }
    >
      <Sections
        sections={[
          { id: "servers", label: "Servers", content: <Servers /> },
          { id: "baselines", label: "Baselines", content: <MetalBaselines /> },
        ]}
      />
    </Page>
  );
}
