// The isolation classes that a node may sell, and what stands in the way of the others.
import { Text } from "@mantine/core";
import { ShieldQuestion } from "lucide-react";
import type { Operator } from "../../api/clients";
import { sentence } from "../../api/problem";
import { StateBadge } from "../../display/badges";
import { Mono } from "../../display/Copy";
import { DataTable } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { CLASS_NAMES } from "../../leases/isolation";

type Status = Operator<"ClassStatus">;

const COLOURS: Record<Status["state"], string> = {
  passed: "green",
  unchecked: "yellow",
  failed: "red",
  unsupported: "gray",
};

/** The node's own words have the remedy, except after a failure. Commands are in backticks. */
function explain({ isolation, state, detail }: Status) {
  const remedy = `Once that is mended, run \`sublet gpu-check --class ${isolation}\` on the node.`;
  return [detail && sentence(detail), state === "failed" && remedy]
    .filter(Boolean)
    .join(" ")
    .split("`")
    .map((piece, index) => (index % 2 ? <Mono key={index}>{piece}</Mono> : piece));
}

export function NodeClasses({ node }: { node: Operator<"Node"> }) {
  return (
    <Panel
      title="Isolation classes"
      description="A node sells a class only once its check has passed on the current driver."
      flush
    >
      <DataTable
        label="Isolation classes"
        rows={node.host.classes}
        rowKey={({ isolation }) => isolation}
        empty={{
          icon: ShieldQuestion,
          title: "No classes reported",
          text: "They appear once the node’s agent is running.",
        }}
        columns={[
          {
            header: "Class",
            cell: ({ isolation }) => <Text fw={550}>{CLASS_NAMES[isolation]}</Text>,
          },
          {
            header: "Check",
            cell: ({ state }) => <StateBadge state={state} color={COLOURS[state]} />,
          },
          { header: "Detail", cell: explain },
        ]}
      />
    </Panel>
  );
}
