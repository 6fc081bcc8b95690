// What the forms of a model and of a dedicated endpoint have in common, and the request it makes.
import { joinWords, parses, parseVariables, splitWords } from "../forms/parsing";
import { orNull, unlessEmpty, wholeNumber, type Rule } from "../forms/rules";
import { required } from "../forms/useApiForm";
import type { Engine, Model } from "./model";

const typed = (value: string | number | null | undefined) => String(value ?? "");

/** With no `model`, a new one's. What is left empty is the server's to choose, or stays as it is. */
export function servingDraftOf(model?: Model) {
  const { deployment, scaling } = model ?? {};
  return {
    name: model?.name ?? "",
    engine: model?.engine ?? ("vllm" as Engine),
    deployment: {
      offer: typed(deployment?.offer),
      gpus: typed(deployment?.gpus ?? 1),
      weights: typed(deployment?.weights),
      image: typed(deployment?.image),
      arguments: joinWords(deployment?.arguments ?? []),
      env: Object.entries(deployment?.env ?? {})
        .map((pair) => pair.join("="))
        .join("\n"),
    },
    secrets: "",
    drops_secrets: false,
    scaling: {
      min_replicas: typed(scaling?.min_replicas ?? 1),
      max_replicas: typed(scaling?.max_replicas ?? 1),
      queue_target: typed(scaling?.queue_target),
      idle_after: typed(scaling?.idle_after),
      cold_start_wait: typed(scaling?.cold_start_wait),
      start_timeout: typed(scaling?.start_timeout),
      interruptible: scaling?.interruptible ?? false,
    },
    context_tokens: typed(model?.context_tokens),
    concurrency: typed(model?.concurrency),
    default_output_tokens: typed(model?.default_output_tokens),
    most_queued: typed(model?.most_queued),
    queue_timeout: typed(model?.queue_timeout),
    version: typed(model?.version),
    allow_remote_media: model?.allow_remote_media ?? false,
  };
}

export type ServingDraft = ReturnType<typeof servingDraftOf>;

const span = unlessEmpty((text) =>
  /^\d+ ?(ms|s|m|h|d)$/.test(text.trim()) ? null : "Enter a span, such as 30s, 5m or 2h.",
);

export const REQUEST_RULES = {
  name: required("Enter a name."),
  context_tokens: unlessEmpty(wholeNumber),
  concurrency: unlessEmpty(wholeNumber),
  default_output_tokens: unlessEmpty(wholeNumber),
  most_queued: unlessEmpty(wholeNumber),
  queue_timeout: span,
};

/** `applies` says whether the draft is of a deployment at all. */
export function deploymentRules<Draft>(applies: (draft: Draft) => boolean = () => true) {
  const check = (rule: Rule) => (text: string, draft: Draft) =>
    applies(draft) ? rule(text) : null;
  return {
    deployment: {
      offer: check(required("Choose an offer.")),
      gpus: check((text) => (Number(text) > 0 ? null : "Enter a number of GPUs.")),
      weights: check(required("Enter a repository or a path.")),
      arguments: check(parses(splitWords)),
      env: check(parses(parseVariables)),
    },
    secrets: check(parses(parseVariables)),
    scaling: {
      min_replicas: check(wholeNumber),
      max_replicas: check(wholeNumber),
      queue_target: check(span),
      idle_after: check(span),
      cold_start_wait: check(span),
      start_timeout: check(span),
    },
  };
}

const countOf = (text: string) => (text.trim() ? Number(text) : null);

export function requestSettingsOf(draft: ServingDraft, model?: Model) {
  const output = countOf(draft.default_output_tokens);
  return {
    name: draft.name.trim(),
    engine: draft.engine,
    context_tokens: countOf(draft.context_tokens),
    concurrency: countOf(draft.concurrency),
    // Left alone, it shrinks to fit a smaller context.
    default_output_tokens: output === model?.default_output_tokens ? null : output,
    most_queued: countOf(draft.most_queued),
    queue_timeout: orNull(draft.queue_timeout),
    version: draft.version.trim(),
    allow_remote_media: draft.allow_remote_media,
  };
}

/** A part that has not changed is left out, so that an offer since withdrawn blocks no other change. */
export function deploymentSettingsOf(draft: ServingDraft, model?: Model) {
  const { deployment, scaling } = draft;
  const before = model && servingDraftOf(model);
  const changed = (part: "deployment" | "scaling") =>
    JSON.stringify(draft[part]) !== JSON.stringify(before?.[part]);
  return {
    deployment: changed("deployment")
      ? {
          ...model?.deployment,
          offer: deployment.offer,
          gpus: Number(deployment.gpus),
          weights: deployment.weights.trim(),
          image: orNull(deployment.image),
          arguments: splitWords(deployment.arguments),
          env: parseVariables(deployment.env),
        }
      : null,
    scaling: changed("scaling")
      ? {
          min_replicas: Number(scaling.min_replicas),
          max_replicas: Number(scaling.max_replicas),
          queue_target: orNull(scaling.queue_target),
          idle_after: orNull(scaling.idle_after),
          cold_start_wait: orNull(scaling.cold_start_wait),
          start_timeout: orNull(scaling.start_timeout),
          interruptible: scaling.interruptible,
        }
      : null,
    secrets: draft.drops_secrets ? {} : draft.secrets.trim() ? parseVariables(draft.secrets) : null,
  };
}
