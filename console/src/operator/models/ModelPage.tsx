// One model: whether it pays, how fast it answers, and how it is served.
import { Group } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useLocation, useParams } from "wouter";
import { call, operatorApi } from "../../api/clients";
import { Columns, Facts, Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { ConfirmButton } from "../../forms/ConfirmButton";
import { describeSource, type Model } from "../../inference/model";
import { removeModelProps } from "../../inference/modelActions";
import { ModelBadge } from "../../inference/ModelBadge";
import { ModelFailure } from "../../inference/ModelFailure";
import { Replicas } from "../../inference/Replicas";
import { ServingFacts } from "../../inference/ServingFacts";
import { Allowed } from "../controls/Allowed";
import { LoadedPage } from "../controls/LoadedPage";
import { usePeriod } from "../controls/period";
import { LIVE_MS } from "../queries";
import { Audience } from "./Audience";
import { Competitors } from "./Competitors";
import { Concurrency } from "./Concurrency";
import { MoneyStats, TrafficStats } from "./Headlines";
import { ChangeModel } from "./ModelForms";
import { OverTime } from "./OverTime";
import { Sale } from "./Sale";
import { Timings } from "./Timings";

/** A customer's endpoint stays still, since each read of it is an entry in their audit log. */
const refreshFor = (model?: Model) => (model && !model.project ? LIVE_MS : false);

function Actions({ model }: { model: Model }) {
  const [, navigate] = useLocation();
  const { id, project, deployment } = model;
  async function remove() {
    await call(operatorApi.DELETE("/operator/v1/models/{id}", { params: { path: { id } } }));
    navigate("/models");
  }
  return (
    <Allowed to="administer_cloud">
      {!project && <ChangeModel model={model} />}
      <ConfirmButton {...removeModelProps(model)} done="Model removed." action={remove}>
        {project && "This is a customer’s own endpoint. "}It stops answering at once
        {deployment && ", and its replicas are terminated"}. The figures on this page go with it.
        This cannot be undone.
      </ConfirmButton>
    </Allowed>
  );
}

function Owner({ model }: { model: Model }) {
  return (
    <Panel title="Dedicated endpoint" description="Only its customer can change it.">
      <Facts
        facts={{
          Customer: <Audience model={model} />,
          Charges: "Its leases. Its tokens are free.",
        }}
      />
    </Panel>
  );
}

function Report({ model }: { model: Model }) {
  const { span, picker } = usePeriod("Last 30 days");
  const params = { path: { id: model.id }, query: span };
  const query = useQuery({
    queryKey: ["model-figures", params],
    queryFn: () => call(operatorApi.GET("/operator/v1/models/{id}/figures", { params })),
    placeholderData: keepPreviousData,
    refetchInterval: refreshFor(model),
  });
  const isSold = !model.project;
  const isDeployed = model.deployment !== null;
  return (
    <>
      <ModelFailure model={model} />
      <Group gap="sm" align="flex-end">
        {picker}
      </Group>
      {query.data && isSold && <MoneyStats figures={query.data} />}
      {query.data && <TrafficStats figures={query.data} />}
      <Columns
        aside={
          <>
            {isSold ? <Sale model={model} /> : <Owner model={model} />}
            <Panel title="Serving">
              <ServingFacts model={model} />
            </Panel>
          </>
        }
      >
        {isDeployed && <Replicas model={model} />}
        <Loaded query={query} rows={6}>
          {(figures) => (
            <>
              <OverTime {...{ figures, isSold }} />
              <Timings {...{ figures, isDeployed }} />
              {isSold && <Concurrency figures={figures} />}
              {isSold && <Competitors {...{ model, figures }} />}
            </>
          )}
        </Loaded>
      </Columns>
    </>
  );
}

export default function ModelPage() {
  const { id } = useParams<{ id: string }>();
  const query = useQuery({
    queryKey: ["model", id],
    queryFn: () => call(operatorApi.GET("/operator/v1/models/{id}", { params: { path: { id } } })),
    refetchInterval: ({ state }) => refreshFor(state.data),
  });
  return (
    <LoadedPage
      title="Model"
      back={{ href: "/models", label: "Models" }}
      query={query}
      heading={(model) => ({
        title: model.name,
        badges: (
          <span role="status" aria-label="State" style={{ display: "flex" }}>
            <ModelBadge model={model} />
          </span>
        ),
        description: describeSource(model),
        actions: <Actions model={model} />,
      })}
    >
      {(model) => <Report key={model.id} model={model} />}
    </LoadedPage>
  );
}
