// How far a supplier's node is on its way to being sold.
import { StateBadge } from "../display/badges";
import type { Tenant } from "../api/clients";

function stateOf({
  has_joined,
  online,
  verification,
  listing,
  off_sale_reasons,
}: Tenant<"SuppliedNode">) {
  if (!has_joined) return { state: "waiting", label: "Not joined" };
  if (!online) return { state: "silent" };
  if (verification.state === "failed") return { state: "failed", label: "Failed verification" };
  if (verification.state !== "passed") return { state: "verifying" };
  if (!listing) return { state: "not_listed" };
  return off_sale_reasons.length > 0
    ? { state: "off_sale", color: "yellow" }
    : { state: "on_sale" };
}

export function NodeBadge({ node }: { node: Tenant<"SuppliedNode"> }) {
  return <StateBadge {...stateOf(node)} />;
}
