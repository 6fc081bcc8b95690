// Whether a node is on sale, in a word.
import type { Operator } from "../../api/clients";
import { StateBadge } from "../../display/badges";

type Status = Pick<Operator<"Node">, "online" | "cordoned" | "off_sale_reasons">;

function stateOf(node: Status): string {
  if (!node.online) return "silent";
  if (node.cordoned) return "cordoned";
  return node.off_sale_reasons.length > 0 ? "off_sale" : "on_sale";
}

export function NodeBadge({ node }: { node: Status }) {
  return <StateBadge state={stateOf(node)} />;
}
