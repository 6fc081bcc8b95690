// Adding a source, and changing one.
import { Checkbox, PasswordInput, Textarea, TextInput, type TextInputProps } from "@mantine/core";
import { Plus } from "lucide-react";
import { call, operatorApi, type Operator } from "../../api/clients";
import { Fold } from "../../forms/Fold";
import { FormButton } from "../../forms/FormButton";
import { orNull } from "../../forms/rules";
import { required } from "../../forms/useApiForm";
import { VERBATIM } from "../../forms/verbatim";
import { CHANGE } from "../controls/looks";
import { PercentInput } from "../controls/PercentInput";
import { percentageUpTo } from "../controls/rules";

const markup = percentageUpTo("1000");

function MarkupInput(props: TextInputProps) {
  return <PercentInput label="Markup" description="Added to its floor to give yours." {...props} />;
}

export function AddSource() {
  return (
    <FormButton
      label="Add source"
      title="Add a source"
      submitLabel="Add source"
      leftSection={<Plus size={16} />}
      form={{
        initialValues: { name: "", url: "", key: "", markup: "", authority: "" },
        validate: {
          name: required("Enter a name."),
          url: required("Enter its address."),
          key: required("Enter the key that it gave you."),
          markup,
        },
        submit: ({ name, url, key, markup, authority }) =>
          call(
            operatorApi.POST("/operator/v1/sources", {
              body: {
                name: name.trim(),
                url: url.trim(),
                key: key.trim(),
                markup: markup.trim(),
                authority: orNull(authority),
              },
            }),
          ),
      }}
      done={({ name }) => `${name} was added.`}
    >
      {(form) => (
        <>
          <TextInput
            label="Name"
            description="Buyers see it."
            data-autofocus
            {...form.getInputProps("name")}
          />
          <TextInput
            label="URL"
            inputMode="url"
            placeholder="https://cloud.example.com"
            description="The address that its own customers use."
            {...form.getInputProps("url")}
          />
          <PasswordInput
            label="Key"
            description="The one that it made for you as its partner. It is stored encrypted."
            autoComplete="new-password"
            {...form.getInputProps("key")}
          />
          <MarkupInput {...form.getInputProps("markup")} />
          <Fold title="Certificate" hint="If this server does not trust it">
            <Textarea
              {...VERBATIM}
              label="Certificate authority"
              rows={4}
              placeholder="-----BEGIN CERTIFICATE-----"
              {...form.getInputProps("authority")}
            />
          </Fold>
        </>
      )}
    </FormButton>
  );
}

export function ChangeSource({ source, source: { org, name } }: { source: Operator<"Source"> }) {
  return (
    <FormButton
      {...CHANGE}
      aria-label={`Change ${name}`}
      title={`Change ${name}`}
      form={{
        initialValues: { markup: source.markup, on_sale: source.on_sale, key: "" },
        validate: { markup },
        submit: ({ markup, on_sale, key }) =>
          call(
            operatorApi.PATCH("/operator/v1/sources/{org}", {
              params: { path: { org } },
              body: { markup: markup.trim(), on_sale, key: orNull(key) },
            }),
          ),
      }}
      done={() => `${name} was changed.`}
    >
      {(form) => (
        <>
          <MarkupInput data-autofocus {...form.getInputProps("markup")} />
          <PasswordInput
            label="New key"
            description="Leave it empty to keep the key."
            autoComplete="new-password"
            {...form.getInputProps("key")}
          />
          <Checkbox
            label="Sell its GPUs here"
            {...form.getInputProps("on_sale", { type: "checkbox" })}
          />
        </>
      )}
    </FormButton>
  );
}
