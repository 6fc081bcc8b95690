// The templates that customers launch from.
import { Switch } from "@mantine/core";
import { Layers } from "lucide-react";
import { useCan } from "../../accounts/session";
import { call, operatorApi } from "../../api/clients";
import { Mono } from "../../display/Copy";
import { DataTable, TwoLines } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { DeleteButton } from "../../forms/rowButtons";
import { useAction } from "../../forms/useAction";
import { Page } from "../../shell/Page";
import { useTemplates } from "../queries";
import { replaceTemplate, TemplateForm, type Template } from "./TemplateForm";

function PrePull({ template, template: { name, pre_pull } }: { template: Template }) {
  const change = useAction(
    () => replaceTemplate({ ...template, pre_pull: !pre_pull }),
    pre_pull
      ? `Nodes no longer keep the image of ${name}.`
      : `Nodes are fetching the image of ${name}.`,
  );
  return (
    <Switch
      display="inline-block"
      aria-label={`Pre-pull ${name}`}
      checked={pre_pull}
      onChange={() => change.run()}
    />
  );
}

function Actions({ template, template: { id, name } }: { template: Template }) {
  return (
    <>
      <TemplateForm template={template} />
      <DeleteButton
        name={name}
        action={() =>
          call(operatorApi.DELETE("/operator/v1/templates/{id}", { params: { path: { id } } }))
        }
      >
        Customers can no longer launch from it. Leases that came from it run on.
      </DeleteButton>
    </>
  );
}

export default function TemplatesPage() {
  const templates = useTemplates();
  const mayChange = useCan()("administer_cloud");
  return (
    <Page
      title="Templates"
      description="Starting points that customers launch from. Every node keeps a pre-pulled one’s image, so its pods start sooner."
      actions={mayChange && <TemplateForm />}
    >
      <Panel flush>
        <Loaded query={templates}>
          {(rows) => (
            <DataTable
              label="Templates"
              rows={rows}
              rowKey={({ id }) => id}
              empty={{
                icon: Layers,
                title: "No templates",
                text: "Customers can still launch any image by its name.",
              }}
              columns={[
                {
                  header: "Template",
                  cell: ({ name, description }) => <TwoLines under={description}>{name}</TwoLines>,
                },
                { header: "Image", cell: ({ image }) => <Mono>{image}</Mono> },
                { header: "HTTP ports", cell: ({ http_ports }) => http_ports.join(", ") },
                {
                  header: "Pre-pull",
                  cell: (template) =>
                    mayChange ? <PrePull template={template} /> : template.pre_pull ? "On" : "Off",
                },
                mayChange && {
                  header: "Actions",
                  kind: "actions",
                  cell: (template) => <Actions template={template} />,
                },
              ]}
            />
          )}
        </Loaded>
      </Panel>
    </Page>
  );
}
