// Makes or changes a template.
import { Checkbox, SimpleGrid, Textarea, TextInput } from "@mantine/core";
import { Plus } from "lucide-react";
import { call, operatorApi, type Operator } from "../../api/clients";
import { FormButton } from "../../forms/FormButton";
import { joinWords, parsePorts, parses, parseVariables, splitWords } from "../../forms/parsing";
import { changeTrigger } from "../../forms/rowButtons";
import { orNull } from "../../forms/rules";
import { required } from "../../forms/useApiForm";
import { NameAndId } from "../NameAndId";

export type Template = Operator<"Template">;

const BLANK: Template = {
  id: "",
  name: "",
  description: null,
  image: "",
  command: [],
  env: {},
  http_ports: [],
  min_cuda: null,
  pre_pull: false,
};
const CODE = {
  spellCheck: false,
  styles: { input: { fontFamily: "var(--mantine-font-family-monospace)" } },
};

function typedTemplate({ command, env, http_ports, description, min_cuda, ...rest }: Template) {
  return {
    ...rest,
    description: description ?? "",
    min_cuda: min_cuda ?? "",
    command: joinWords(command),
    env: Object.entries(env)
      .map((pair) => pair.join("="))
      .join("\n"),
    http_ports: http_ports.join(", "),
  };
}

function templateOf(typed: ReturnType<typeof typedTemplate>, before: Template): Template {
  return {
    ...typed,
    id: typed.id.trim(),
    image: typed.image.trim(),
    description: orNull(typed.description),
    min_cuda: orNull(typed.min_cuda),
    command: splitWords(typed.command),
    // Left alone, it keeps values with line breaks, which only the API can give.
    env: typed.env === typedTemplate(before).env ? before.env : parseVariables(typed.env),
    http_ports: parsePorts(typed.http_ports),
  };
}

export function replaceTemplate(body: Template) {
  return call(
    operatorApi.PUT("/operator/v1/templates/{id}", { params: { path: { id: body.id } }, body }),
  );
}

export function TemplateForm({ template }: { template?: Template }) {
  const trigger = template
    ? changeTrigger(template.name)
    : { label: "New template", title: "New template", leftSection: <Plus size={16} /> };
  const initialValues = typedTemplate(template ?? BLANK);
  return (
    <FormButton
      {...trigger}
      submitLabel="Save"
      dialogSize="lg"
      form={{
        initialValues,
        validate: {
          id: required("Enter an id."),
          name: required("Enter a name."),
          image: required("Enter an image."),
          command: parses(splitWords),
          env: (text) => (text === initialValues.env ? null : parses(parseVariables)(text)),
          http_ports: parses(parsePorts),
        },
        submit(typed) {
          const body = templateOf(typed, template ?? BLANK);
          return template
            ? replaceTemplate(body)
            : call(operatorApi.POST("/operator/v1/templates", { body }));
        },
      }}
      done={({ name }) => `${name} was saved.`}
    >
      {(form) => (
        <>
          <NameAndId
            form={form}
            example="ComfyUI"
            isSaved={Boolean(template)}
            idDescription="For the API and the command line."
          />
          <TextInput label="Description" {...form.getInputProps("description")} />
          <TextInput
            {...CODE}
            label="Image"
            description="One that can be pulled with no login."
            {...form.getInputProps("image")}
          />
          <Textarea
            {...CODE}
            label="Command"
            description="Optional. Quotes work as in a shell."
            rows={3}
            resize="vertical"
            {...form.getInputProps("command")}
          />
          <Textarea
            {...CODE}
            label="Environment"
            description="Optional. NAME=value on each line. Customers can read it."
            rows={2}
            resize="vertical"
            {...form.getInputProps("env")}
          />
          <SimpleGrid cols={{ base: 1, xs: 2 }}>
            <TextInput
              label="HTTP ports"
              description="Optional. Each gets a private link."
              {...form.getInputProps("http_ports")}
            />
            <TextInput
              label="Least CUDA version"
              description="Optional, such as 12.4."
              {...form.getInputProps("min_cuda")}
            />
          </SimpleGrid>
          <Checkbox
            label="Pre-pull"
            description="Every node fetches the image now, and keeps it."
            {...form.getInputProps("pre_pull", { type: "checkbox" })}
          />
        </>
      )}
    </FormButton>
  );
}
