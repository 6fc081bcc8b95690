// One dedicated endpoint: its replicas, its settings and how to call it.
import { Button } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { MessagesSquare } from "lucide-react";
import { Link, useLocation, useParams } from "wouter";
import { call, tenantApi } from "../../api/clients";
import { OWNED_REFRESH_MS } from "../../display/owned";
import { Columns, Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { ConfirmButton } from "../../forms/ConfirmButton";
import type { Model } from "../../inference/model";
import { removeModelProps } from "../../inference/modelActions";
import { ModelBadge } from "../../inference/ModelBadge";
import { ModelFailure } from "../../inference/ModelFailure";
import { Replicas } from "../../inference/Replicas";
import { ServingFacts } from "../../inference/ServingFacts";
import { useProjects } from "../../members/projects";
import { Page } from "../../shell/Page";
import { Calling } from "../models/Calling";
import { useMayRunIn } from "../organisation/access";
import { playgroundFor } from "../playground/address";
import { ChangeEndpoint } from "./EndpointForms";

function Actions({ model }: { model: Model }) {
  const [, navigate] = useLocation();
  const { id, name, project } = model;
  if (!useMayRunIn()(project ?? "")) return null;
  async function remove() {
    await call(tenantApi.DELETE("/v1/endpoints/{id}", { params: { path: { id } } }));
    navigate("/endpoints");
  }
  return (
    <>
      <Button
        component={Link}
        href={playgroundFor(name)}
        variant="default"
        leftSection={<MessagesSquare size={16} />}
      >
        Try
      </Button>
      <ChangeEndpoint model={model} />
      <ConfirmButton {...removeModelProps(model)} done="Endpoint removed." action={remove}>
        It stops answering at once, and its replicas are terminated. This cannot be undone.
      </ConfirmButton>
    </>
  );
}

export default function EndpointPage() {
  const { id } = useParams<{ id: string }>();
  const { nameOf } = useProjects();
  const query = useQuery({
    queryKey: ["endpoint", id],
    queryFn: () => call(tenantApi.GET("/v1/endpoints/{id}", { params: { path: { id } } })),
    refetchInterval: OWNED_REFRESH_MS,
  });
  const known = query.data;
  return (
    <Page
      title={known?.name ?? "Dedicated endpoint"}
      back={{ href: "/endpoints", label: "Dedicated endpoints" }}
      badges={
        known && (
          <span role="status" aria-label="State" style={{ display: "flex" }}>
            <ModelBadge model={known} />
          </span>
        )
      }
      description={
        known?.project && `Its leases are charged to the project ${nameOf(known.project)}.`
      }
      actions={known && <Actions model={known} />}
    >
      <Loaded query={query} rows={6}>
        {(model) => (
          <>
            <ModelFailure model={model} />
            <Columns
              aside={
                <Panel title="Details">
                  <ServingFacts model={model} />
                </Panel>
              }
            >
              <Replicas model={model} />
              <Calling models={[model.name]} />
            </Columns>
          </>
        )}
      </Loaded>
    </Page>
  );
}
