// The fields of a model that runs as leases, whether it is the operator's or a tenant's.
import { Checkbox, NativeSelect, SimpleGrid, Textarea, TextInput } from "@mantine/core";
import { FieldGroup } from "../forms/FieldGroup";
import { Fold } from "../forms/Fold";
import type { ApiForm } from "../forms/useApiForm";
import { VERBATIM } from "../forms/verbatim";
import { ENGINE_NAMES, type Engine, type Model } from "./model";
import { OfferFields } from "./OfferFields";
import type { ServingDraft } from "./serving";

interface Props<Values> {
  form: ApiForm<Values>;
  /** The one that is being changed, if it exists already. */
  model?: Model;
}

const ENGINES: Engine[] = ["vllm", "sglang", "llama_cpp"];
const PAIR = { base: 1, xs: 2 };

function PodFields<Values extends ServingDraft>({ form, model }: Props<Values>) {
  const field = (path: string) => ({ ...VERBATIM, ...form.getInputProps(path) });
  const kept = model?.secret_names.join(", ");
  return (
    <Fold title="Pod" hint="Image, arguments and secrets">
      <TextInput
        label="Image"
        description="The engine’s official one unless given."
        {...field("deployment.image")}
      />
      <Textarea
        label="Arguments"
        description="Added to the engine’s command. Quotes work as in a shell."
        rows={2}
        resize="vertical"
        {...field("deployment.arguments")}
      />
      <SimpleGrid cols={PAIR}>
        <Textarea
          label="Environment"
          description="NAME=value, one to a line."
          rows={2}
          resize="vertical"
          {...field("deployment.env")}
        />
        <Textarea
          label="Secrets"
          description={
            kept
              ? `Leave it empty to keep ${kept}. Any that you give replace them all.`
              : "The same, but stored encrypted and never shown again."
          }
          placeholder="HF_TOKEN=…"
          rows={2}
          resize="vertical"
          disabled={form.values.drops_secrets}
          {...field("secrets")}
        />
      </SimpleGrid>
      {kept && (
        <Checkbox
          label="Remove its secrets"
          {...form.getInputProps("drops_secrets", { type: "checkbox" })}
        />
      )}
    </Fold>
  );
}

function PaceFields<Values extends ServingDraft>({ form }: Props<Values>) {
  const span = (name: keyof ServingDraft["scaling"], placeholder: string) => ({
    placeholder,
    autoComplete: "off",
    ...form.getInputProps(`scaling.${name}`),
  });
  return (
    <Fold title="Scaling" hint="When replicas come and go">
      <SimpleGrid cols={PAIR}>
        <TextInput
          label="Queue target"
          description="Replicas are added while requests wait for longer."
          {...span("queue_target", "1s")}
        />
        <TextInput
          label="Idle time"
          description="A replica that is not needed for this long is removed."
          {...span("idle_after", "5m")}
        />
        <TextInput
          label="Cold start wait"
          description="How long a request is held while no replica is ready."
          {...span("cold_start_wait", "5m")}
        />
        <TextInput
          label="Start timeout"
          description="For the engine to load, once its pod is up."
          {...span("start_timeout", "30m")}
        />
      </SimpleGrid>
      <Checkbox
        label="Lease replicas beyond the minimum as interruptible"
        {...form.getInputProps("scaling.interruptible", { type: "checkbox" })}
      />
    </Fold>
  );
}

export function DeploymentFields<Values extends ServingDraft>({ form, model }: Props<Values>) {
  return (
    <>
      <FieldGroup form={form} path="deployment">
        <SimpleGrid cols={PAIR}>
          <TextInput
            label="Weights"
            description="A Hugging Face repository, or a path in the image."
            placeholder="Qwen/Qwen3-8B"
            {...VERBATIM}
            {...form.getInputProps("deployment.weights")}
          />
          <NativeSelect
            label="Engine"
            data={ENGINES.map((value) => ({ value, label: ENGINE_NAMES[value] }))}
            {...form.getInputProps("engine")}
          />
        </SimpleGrid>
        <OfferFields form={form} />
      </FieldGroup>
      <FieldGroup form={form} path="scaling">
        <SimpleGrid cols={2}>
          <TextInput
            label="Fewest replicas"
            description="With 0, it holds no GPUs while it is idle."
            inputMode="numeric"
            {...form.getInputProps("scaling.min_replicas")}
          />
          <TextInput
            label="Most replicas"
            description="Up to 32."
            inputMode="numeric"
            {...form.getInputProps("scaling.max_replicas")}
          />
        </SimpleGrid>
      </FieldGroup>
      <PodFields form={form} model={model} />
      <PaceFields form={form} />
    </>
  );
}
