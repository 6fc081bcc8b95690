// A model that is served, in words: the operator's own, or a tenant's dedicated endpoint.
import type { Tenant } from "../api/clients";
import { formatGpus, plural } from "../format/quantity";

export type Model = Tenant<"Model">;
export type Engine = Model["engine"];

export const ENGINE_NAMES: Record<Engine, string> = {
  any: "Any compatible server",
  vllm: "vLLM",
  sglang: "SGLang",
  llama_cpp: "llama.cpp",
  plain: "Only OpenAI’s own fields",
};

/** `vLLM on 2 × h100`, `3 upstreams`. */
export function describeSource({ engine, deployment, upstreams }: Model): string {
  if (!deployment) return plural(upstreams.length, "upstream");
  return `${ENGINE_NAMES[engine]} on ${formatGpus(deployment.gpus)} × ${deployment.offer}`;
}

export function readyReplicas({ replicas }: Model): number {
  return replicas.filter(({ state }) => state === "ready").length;
}

export function describeReplicas(model: Model): string {
  return `${readyReplicas(model)} of ${model.wanted_replicas} ready`;
}
