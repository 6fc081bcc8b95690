// The fields of a model whose engines run somewhere else.
import { Checkbox, NativeSelect, SimpleGrid, Textarea, TextInput } from "@mantine/core";
import { PasswordField } from "../../accounts/fields";
import { Fold } from "../../forms/Fold";
import type { ApiForm } from "../../forms/useApiForm";
import { VERBATIM } from "../../forms/verbatim";
import { ENGINE_NAMES } from "../../inference/model";
import type { Draft } from "./draft";

export function UpstreamFields({ form, isNew }: { form: ApiForm<Draft>; isNew: boolean }) {
  return (
    <>
      <Textarea
        label="Upstreams"
        description="Base URLs that end in /v1, one to a line."
        placeholder="http://10.0.0.5:8000/v1"
        rows={2}
        resize="vertical"
        {...VERBATIM}
        {...form.getInputProps("upstreams")}
      />
      <Fold title="Connection" hint="Engine, key and the model’s name there">
        <SimpleGrid cols={{ base: 1, xs: 2 }}>
          <NativeSelect
            label="Engine"
            data={Object.entries(ENGINE_NAMES).map(([value, label]) => ({ value, label }))}
            {...form.getInputProps("engine")}
          />
          <TextInput
            label="Known there as"
            description="If the upstreams have another name for it."
            {...VERBATIM}
            {...form.getInputProps("upstream_model")}
          />
        </SimpleGrid>
        <PasswordField
          label="Upstream key"
          description={`Sent as a bearer token, and never shown again.${isNew ? "" : " Leave it empty to keep any that it has."}`}
          autoComplete="new-password"
          disabled={form.values.drops_key}
          {...form.getInputProps("upstream_key")}
        />
        {!isNew && (
          <Checkbox
            label="Send no key"
            {...form.getInputProps("drops_key", { type: "checkbox" })}
          />
        )}
      </Fold>
    </>
  );
}
