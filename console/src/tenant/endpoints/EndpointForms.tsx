// Makes and changes a dedicated endpoint.
import { Plus } from "lucide-react";
import { useLocation } from "wouter";
import { call, tenantApi } from "../../api/clients";
import { FormButton } from "../../forms/FormButton";
import { DeploymentFields } from "../../inference/DeploymentFields";
import type { Model } from "../../inference/model";
import { changeModelProps, ReplacementNote } from "../../inference/modelActions";
import { ModelNameField } from "../../inference/ModelNameField";
import { RequestFields } from "../../inference/RequestFields";
import {
  deploymentRules,
  deploymentSettingsOf,
  REQUEST_RULES,
  requestSettingsOf,
  servingDraftOf,
  type ServingDraft,
} from "../../inference/serving";
import { ProjectField, usePlaces } from "../organisation/place";

const RULES = { ...REQUEST_RULES, ...deploymentRules() };

function settingsOf(draft: ServingDraft, model?: Model) {
  return { ...requestSettingsOf(draft, model), ...deploymentSettingsOf(draft, model) };
}

export function NewEndpoint() {
  const [, navigate] = useLocation();
  const { projectOf } = usePlaces();
  return (
    <FormButton
      leftSection={<Plus size={16} />}
      label="New endpoint"
      title="New dedicated endpoint"
      dialogSize="lg"
      submitLabel="Create endpoint"
      done={() => "Endpoint created."}
      form={{
        initialValues: { ...servingDraftOf(), project: "" },
        validate: RULES,
        submit: (draft) =>
          call(
            tenantApi.POST("/v1/endpoints", {
              body: { ...settingsOf(draft), project: projectOf(draft) },
            }),
          ),
        onDone: ({ id }) => navigate(`/endpoints/${id}`),
      }}
    >
      {(form) => (
        <>
          <ModelNameField {...form.getInputProps("name")} />
          <ProjectField form={form} />
          <DeploymentFields form={form} />
          <RequestFields form={form} isDeployed />
        </>
      )}
    </FormButton>
  );
}

export function ChangeEndpoint({ model }: { model: Model }) {
  return (
    <FormButton
      {...changeModelProps(model)}
      done={() => "The endpoint is saved."}
      form={{
        initialValues: servingDraftOf(model),
        validate: RULES,
        submit: (draft) =>
          call(
            tenantApi.PATCH("/v1/endpoints/{id}", {
              params: { path: { id: model.id } },
              body: settingsOf(draft, model),
            }),
          ),
      }}
    >
      {(form) => (
        <>
          <ReplacementNote />
          <DeploymentFields form={form} model={model} />
          <RequestFields form={form} isDeployed />
        </>
      )}
    </FormButton>
  );
}
