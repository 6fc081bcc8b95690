// The models that the organisation runs on leases of its own.
import { ServerCog } from "lucide-react";
import { useCan } from "../../accounts/session";
import { call, tenantApi } from "../../api/clients";
import { TwoLines } from "../../display/DataTable";
import { OWNED_REFRESH_MS } from "../../display/owned";
import { PagedTable } from "../../display/PagedTable";
import { Panel } from "../../display/Panel";
import { TextLink } from "../../display/TextLink";
import { When } from "../../display/When";
import { describeReplicas, describeSource, type Model } from "../../inference/model";
import { ModelBadge } from "../../inference/ModelBadge";
import { useProjects } from "../../members/projects";
import { Page } from "../../shell/Page";
import { NewEndpoint } from "./EndpointForms";

export default function EndpointsPage() {
  const { projects, nameOf } = useProjects();
  return (
    <Page
      title="Dedicated endpoints"
      description="A model of your choice, on GPUs of your own. You pay for its leases, and its tokens are free."
      actions={useCan()("run_leases") && <NewEndpoint />}
    >
      <Panel flush>
        <PagedTable<Model>
          label="Dedicated endpoints"
          queryKey={["endpoints"]}
          load={(page) =>
            call(
              tenantApi.GET("/v1/endpoints", {
                params: { query: { ...page, newest_first: true } },
              }),
            )
          }
          refreshMs={OWNED_REFRESH_MS}
          rowKey={({ id }) => id}
          empty={{ icon: ServerCog, title: "No dedicated endpoints" }}
          columns={[
            {
              header: "Endpoint",
              cell: ({ id, name, deployment }) => (
                <TwoLines under={deployment?.weights}>
                  <TextLink href={`/endpoints/${id}`}>{name}</TextLink>
                </TwoLines>
              ),
            },
            { header: "State", cell: (model) => <ModelBadge model={model} /> },
            { header: "Replicas", cell: describeReplicas },
            { header: "Served by", cell: describeSource },
            projects.length > 1 && {
              header: "Project",
              cell: ({ project }) => project && nameOf(project),
            },
            { header: "Created", cell: ({ created_at }) => <When time={created_at} /> },
          ]}
        />
      </Panel>
    </Page>
  );
}
