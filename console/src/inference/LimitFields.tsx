// The fields of the limits on inference requests, for a key and for a model.
import { SimpleGrid, Text, TextInput } from "@mantine/core";
import { FieldGroup } from "../forms/FieldGroup";
import type { ApiForm } from "../forms/useApiForm";
import type { TypedLimits } from "./limits";

export function LimitFields<Values extends { limits: TypedLimits }>(props: {
  form: ApiForm<Values>;
}) {
  const { form } = props;
  const field = (name: keyof TypedLimits) =>
    ({
      inputMode: "numeric",
      autoComplete: "off",
      placeholder: "No limit",
      ...form.getInputProps(`limits.${name}`),
    }) as const;
  return (
    <FieldGroup form={form} path="limits">
      <SimpleGrid cols={2}>
        <TextInput label="Requests a minute" {...field("requests_per_minute")} />
        <TextInput
          label="Tokens a minute"
          description="Input and output together."
          {...field("tokens_per_minute")}
        />
        <TextInput
          label="Largest request"
          rightSection={<Text c="dimmed">KiB</Text>}
          rightSectionWidth={52}
          rightSectionPointerEvents="none"
          {...field("request_bytes")}
          inputMode="decimal"
        />
      </SimpleGrid>
    </FieldGroup>
  );
}
