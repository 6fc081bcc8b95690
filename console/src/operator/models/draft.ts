// One of the operator's models as its form holds it, and the request that it makes.
import { amount, orNull, unlessEmpty } from "../../forms/rules";
import { LIMIT_RULES, limitsOf, typedLimits } from "../../inference/limits";
import type { Model } from "../../inference/model";
import {
  deploymentRules,
  deploymentSettingsOf,
  REQUEST_RULES,
  requestSettingsOf,
  servingDraftOf,
} from "../../inference/serving";
import { percentage } from "../controls/rules";
import { NO_PRICES, PRICE_RULES, pricesOf } from "./prices";

export type Source = "upstreams" | "deployment";

/** With no `model`, a new one's. */
export function draftOf(model?: Model) {
  return {
    ...servingDraftOf(model),
    source: (model?.deployment ? "deployment" : "upstreams") as Source,
    engine: model?.engine ?? "any",
    upstreams: model?.upstreams.join("\n") ?? "",
    upstream_model: model && model.upstream_model !== model.name ? model.upstream_model : "",
    upstream_key: "",
    drops_key: false,
    private_to: "",
    price_per_million: model?.price_per_million ?? NO_PRICES,
    batch_discount: model?.batch_discount ?? "50",
    priority_surcharge: model?.priority_surcharge ?? "0",
    limits: typedLimits(model?.limits),
    cost_per_replica_hour: model?.cost_per_replica_hour ?? "",
  };
}

export type Draft = ReturnType<typeof draftOf>;

export function rulesFor() {
  return {
    ...REQUEST_RULES,
    ...deploymentRules<Draft>(({ source }) => source === "deployment"),
    upstreams: (text: string, { source }: Draft) =>
      source === "upstreams" && !text.trim() ? "Enter at least one URL." : null,
    price_per_million: PRICE_RULES,
    batch_discount: percentage,
    priority_surcharge: (text: string) =>
      /^\d+(\.\d{1,4})?$/.test(text.trim()) ? null : "Enter a percentage from 0 to 1000.",
    limits: LIMIT_RULES,
    cost_per_replica_hour: unlessEmpty(amount),
  };
}

function upstreamSettingsOf(draft: Draft) {
  return {
    upstreams: draft.upstreams.match(/\S+/g) ?? [],
    upstream_model: draft.upstream_model.trim(),
    upstream_key: draft.drops_key ? "" : orNull(draft.upstream_key),
  };
}

export function requestOf(draft: Draft, model?: Model) {
  return {
    ...requestSettingsOf(draft, model),
    ...(draft.source === "deployment"
      ? deploymentSettingsOf(draft, model)
      : upstreamSettingsOf(draft)),
    private_to: orNull(draft.private_to),
    price_per_million: pricesOf(draft.price_per_million),
    batch_discount: draft.batch_discount.trim(),
    priority_surcharge: draft.priority_surcharge.trim(),
    limits: limitsOf(draft.limits),
    cost_per_replica_hour: orNull(draft.cost_per_replica_hour) ?? "0",
  };
}
