// The servers that share the database, and the duties that each one holds.
import { Badge, Group, Stack, Text } from "@mantine/core";
import { ServerCog } from "lucide-react";
import { useCan } from "../../accounts/session";
import { call, operatorApi, type Operator } from "../../api/clients";
import { sentence } from "../../api/problem";
import { StateBadge } from "../../display/badges";
import { Mono } from "../../display/Copy";
import type { Column } from "../../display/DataTable";
import { Note } from "../../display/Note";
import { PagedTable } from "../../display/PagedTable";
import { Facts, Panel } from "../../display/Panel";
import { When } from "../../display/When";
import { humanise } from "../../format/quantity";
import { DeleteButton } from "../../forms/rowButtons";
import { Page } from "../../shell/Page";
import { LIVE_MS } from "../queries";

type Server = Operator<"Server">;

const COLUMNS: Column<Server>[] = [
  {
    header: "Server",
    cell: ({ name, id }) => (
      <div>
        <Text fw={550}>{name}</Text>
        <Mono>{id}</Mono>
      </div>
    ),
  },
  {
    header: "State",
    cell: ({ online, started_at, seen_at }) => (
      <div>
        <StateBadge state={online ? "online" : "silent"} />
        <Text size="xs" c="dimmed">
          {online ? "Started" : "Last heard"} <When time={online ? started_at : seen_at} />
        </Text>
      </div>
    ),
  },
  { header: "Peer address", cell: ({ peer_address }) => <Mono>{peer_address}</Mono> },
  { header: "Version", cell: ({ version }) => version },
  {
    header: "Duties",
    cell: ({ duties }) => (
      <Group gap={4}>
        {duties.map((duty) => (
          <Badge key={duty} component="span" color="gray">
            {humanise(duty)}
          </Badge>
        ))}
        {duties.length === 0 && "None"}
      </Group>
    ),
  },
  {
    header: "Problems",
    cell: ({ problems }) => (
      <Stack gap={2} maw={280}>
        {problems.map((problem) => (
          <Text key={problem} fw={550}>
            <Note>{sentence(problem)}</Note>
          </Text>
        ))}
        {problems.length === 0 && "None"}
      </Stack>
    ),
  },
];

const REMOVAL: Column<Server> = {
  header: "Actions",
  kind: "actions",
  cell: ({ id, name, online }) =>
    !online && (
      <DeleteButton
        verb="Remove"
        name={name}
        confirmLabel="Remove server"
        action={() =>
          call(operatorApi.DELETE("/operator/v1/servers/{id}", { params: { path: { id } } }))
        }
      >
        Its duties pass on to another server. If it ran the control planes of clusters, they then
        restart from their backups, and lose what has changed since. Remove it only if it is gone
        for good.
      </DeleteButton>
    ),
};

export default function ServersPage() {
  const can = useCan();
  return (
    <Page title="Servers" description="They share one database, and any can serve any request.">
      <Panel flush>
        <PagedTable
          label="Servers"
          queryKey={["servers"]}
          load={(query) => call(operatorApi.GET("/operator/v1/servers", { params: { query } }))}
          refreshMs={LIVE_MS}
          columns={[...COLUMNS, can("administer_cloud") && REMOVAL]}
          rowKey={({ id }) => id}
          empty={{
            icon: ServerCog,
            title: "No servers",
            text: "A server is listed within seconds of starting.",
          }}
        />
      </Panel>
      <Panel title="Duties" description="Work that only one server may do at a time.">
        <Facts
          facts={{
            Lead: "Does the work that no request waits for, such as moving leases on, repairs, the books and mail. It passes on by itself.",
            Clusters:
              "Runs the control planes of managed clusters, whose data is on its disk. It passes on only when its server is removed.",
          }}
        />
      </Panel>
    </Page>
  );
}
