// The models that are on sale, and customers' dedicated endpoints.
import { Text } from "@mantine/core";
import { BrainCircuit } from "lucide-react";
import { call, operatorApi } from "../../api/clients";
import { TwoLines } from "../../display/DataTable";
import { PagedTable } from "../../display/PagedTable";
import { Panel } from "../../display/Panel";
import { TextLink } from "../../display/TextLink";
import { describeReplicas, describeSource, type Model } from "../../inference/model";
import { ModelBadge } from "../../inference/ModelBadge";
import { PriceList } from "../../inference/PriceList";
import { Page } from "../../shell/Page";
import { Allowed } from "../controls/Allowed";
import { Audience } from "./Audience";
import { NewModel } from "./ModelForms";

export default function ModelsPage() {
  return (
    <Page
      title="Models"
      description="What is sold by the token, and the dedicated endpoints that customers run."
      actions={
        <Allowed to="administer_cloud">
          <NewModel />
        </Allowed>
      }
    >
      <Panel flush>
        <PagedTable<Model>
          label="Models"
          queryKey={["models"]}
          load={(query) => call(operatorApi.GET("/operator/v1/models", { params: { query } }))}
          rowKey={({ id }) => id}
          empty={{
            icon: BrainCircuit,
            title: "No models yet",
            text: "Sell the tokens of an engine that already runs, or have one deployed on your GPUs.",
          }}
          columns={[
            {
              header: "Model",
              cell: ({ id, name, project }) => (
                <TwoLines under={project && "Dedicated endpoint"}>
                  <TextLink href={`/models/${id}`}>{name}</TextLink>
                </TwoLines>
              ),
            },
            { header: "State", cell: (model) => <ModelBadge model={model} /> },
            {
              header: "Served by",
              cell: (model) => (
                <>
                  {describeSource(model)}
                  {model.deployment && (
                    <Text size="xs" c="dimmed">
                      {describeReplicas(model)}
                    </Text>
                  )}
                </>
              ),
            },
            { header: "For", cell: (model) => <Audience model={model} /> },
            {
              header: "A million tokens",
              cell: ({ project, price_per_million: prices }) =>
                project ? "Only its leases are charged" : <PriceList prices={prices} />,
            },
          ]}
        />
      </Panel>
    </Page>
  );
}
