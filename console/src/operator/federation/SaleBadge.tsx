// Whether trade with another operator is open.
import { StateBadge } from "../../display/badges";

export function SaleBadge({ onSale }: { onSale: boolean }) {
  return <StateBadge state={onSale ? "on_sale" : "off_sale"} />;
}
