// Whether a deployment can answer. Nothing is known of upstreams but that they are on sale.
import { StateBadge } from "../display/badges";
import { readyReplicas, type Model } from "./model";

export function ModelBadge({ model }: { model: Model }) {
  if (!model.deployment) return <StateBadge state="on_sale" />;
  if (readyReplicas(model) > 0) return <StateBadge state="ready" />;
  if (model.failure) return <StateBadge state="failing" color="red" />;
  if (model.wanted_replicas > 0) return <StateBadge state="starting" color="blue" />;
  return <StateBadge state="idle" />;
}
