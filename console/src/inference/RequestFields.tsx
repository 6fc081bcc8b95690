// The fields for how large a model's requests may be, and how many it takes at once.
import { Checkbox, SimpleGrid, TextInput } from "@mantine/core";
import { Fold } from "../forms/Fold";
import type { ApiForm } from "../forms/useApiForm";
import type { ServingDraft } from "./serving";

interface Props<Values> {
  form: ApiForm<Values>;
  isDeployed: boolean;
}

export function RequestFields<Values extends ServingDraft>({ form, isDeployed }: Props<Values>) {
  const count = (path: keyof ServingDraft, placeholder?: string) =>
    ({
      inputMode: "numeric",
      autoComplete: "off",
      placeholder,
      ...form.getInputProps(path),
    }) as const;
  const slots = form.values.engine === "llama_cpp" ? "4" : "64";
  return (
    <Fold title="Requests" hint="Context, concurrency and the queue">
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        <TextInput
          label="Context"
          description="In tokens, input and output together."
          {...count("context_tokens", isDeployed ? "8192" : "131072")}
        />
        <TextInput
          label="Default output limit"
          description="In tokens. A quarter of the context, up to 4,096, unless given."
          {...count("default_output_tokens")}
        />
        <TextInput
          label="Concurrency"
          description={`Requests that one ${isDeployed ? "replica" : "upstream"} is given at once. The rest wait.`}
          {...count("concurrency", isDeployed ? slots : "10000")}
        />
        <TextInput
          label="Queue length"
          description="Requests beyond this many are refused."
          {...count("most_queued", "1000")}
        />
        <TextInput
          label="Queue timeout"
          placeholder="30s"
          autoComplete="off"
          {...form.getInputProps("queue_timeout")}
        />
        <TextInput
          label="Version"
          description="What batch results record."
          autoComplete="off"
          {...form.getInputProps("version")}
        />
      </SimpleGrid>
      <Checkbox
        label="A prompt may have the engine fetch a URL"
        {...form.getInputProps("allow_remote_media", { type: "checkbox" })}
      />
    </Fold>
  );
}
