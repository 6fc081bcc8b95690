// Makes and changes one of the operator's models.
import { NativeSelect, SimpleGrid } from "@mantine/core";
import { Plus } from "lucide-react";
import { useLocation } from "wouter";
import { call, operatorApi } from "../../api/clients";
import { FormButton } from "../../forms/FormButton";
import type { ApiForm } from "../../forms/useApiForm";
import { DeploymentFields } from "../../inference/DeploymentFields";
import type { Model } from "../../inference/model";
import { changeModelProps, ReplacementNote } from "../../inference/modelActions";
import { ModelNameField } from "../../inference/ModelNameField";
import { RequestFields } from "../../inference/RequestFields";
import { draftOf, requestOf, rulesFor, type Draft, type Source } from "./draft";
import { SaleFields } from "./SaleFields";
import { UpstreamFields } from "./UpstreamFields";

const SOURCES: { value: Source; label: string }[] = [
  { value: "upstreams", label: "Engines that already run" },
  { value: "deployment", label: "A deployment on this cloud" },
];

function ModelFields({ form, model }: { form: ApiForm<Draft>; model?: Model }) {
  const isDeployed = form.values.source === "deployment";
  return (
    <>
      {isDeployed ? (
        <DeploymentFields form={form} model={model} />
      ) : (
        <UpstreamFields form={form} isNew={!model} />
      )}
      <RequestFields form={form} isDeployed={isDeployed} />
      <SaleFields form={form} isNew={!model} />
    </>
  );
}

export function NewModel() {
  const [, navigate] = useLocation();
  return (
    <FormButton
      leftSection={<Plus size={16} />}
      label="New model"
      title="New model"
      dialogSize="lg"
      submitLabel="Create model"
      done={() => "Model created."}
      form={{
        initialValues: draftOf(),
        validate: rulesFor(),
        submit: (draft) =>
          call(operatorApi.POST("/operator/v1/models", { body: requestOf(draft) })),
        onDone: ({ id }) => navigate(`/models/${id}`),
      }}
    >
      {(form) => (
        <>
          <SimpleGrid cols={{ base: 1, xs: 2 }}>
            <ModelNameField {...form.getInputProps("name")} />
            <NativeSelect
              label="Served by"
              description="This cannot be changed later."
              data={SOURCES}
              value={form.values.source}
              onChange={({ target }) => {
                const source = target.value as Source;
                form.setValues({ source, engine: source === "deployment" ? "vllm" : "any" });
              }}
            />
          </SimpleGrid>
          <ModelFields form={form} />
        </>
      )}
    </FormButton>
  );
}

export function ChangeModel({ model }: { model: Model }) {
  return (
    <FormButton
      {...changeModelProps(model)}
      done={() => "The model is saved."}
      form={{
        initialValues: draftOf(model),
        validate: rulesFor(),
        submit: (draft) =>
          call(
            operatorApi.PATCH("/operator/v1/models/{id}", {
              params: { path: { id: model.id } },
              body: requestOf(draft, model),
            }),
          ),
      }}
    >
      {(form) => (
        <>
          {model.deployment && <ReplacementNote />}
          <ModelFields form={form} model={model} />
        </>
      )}
    </FormButton>
  );
}
