// How a model is served.
import { Mono } from "../display/Copy";
import { Facts } from "../display/Panel";
import { formatGpus, formatNumber, plural } from "../format/quantity";
import { formatSpan, formatTime } from "../format/time";
import { joinWords } from "../forms/parsing";
import { ENGINE_NAMES, type Model } from "./model";

const code = (text: string | null | undefined) => text && <Mono>{text}</Mono>;

function describeScaling({
  min_replicas: least,
  max_replicas: most,
}: NonNullable<Model["scaling"]>) {
  return least === most ? `Always ${most}` : `${least} to ${most}`;
}

export function ServingFacts({ model }: { model: Model }) {
  const { deployment, scaling, upstreams } = model;
  const scales = scaling && scaling.min_replicas !== scaling.max_replicas;
  return (
    <Facts
      facts={{
        Engine: ENGINE_NAMES[model.engine],
        Upstreams: upstreams.length > 0 && upstreams.map((url) => <div key={url}>{code(url)}</div>),
        "Known there as": model.upstream_model !== model.name && code(model.upstream_model),
        Weights: code(deployment?.weights),
        GPUs: deployment && `${formatGpus(deployment.gpus)} × ${deployment.offer} a replica`,
        Region: deployment?.region,
        Image: code(deployment?.image),
        Arguments: code(joinWords(deployment?.arguments ?? [])),
        Volumes: deployment?.volumes.map(({ volume }) => volume).join(", "),
        Secrets: code(model.secret_names.join(", ")),
        Replicas: scaling && describeScaling(scaling),
        "Scales down":
          scales && scaling.idle_after && `After ${formatSpan(scaling.idle_after)} idle`,
        Context: plural(model.context_tokens, "token"),
        Concurrency: `${plural(model.concurrency, "request")} a replica`,
        Queue: `Up to ${formatNumber(model.most_queued)}, for ${formatSpan(model.queue_timeout)}`,
        Version: code(model.version),
        Created: formatTime(model.created_at),
        Id: code(model.id),
      }}
    />
  );
}
