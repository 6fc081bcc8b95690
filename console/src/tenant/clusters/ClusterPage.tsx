// One Kubernetes cluster.
import { Alert, Button } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Download, Trash2 } from "lucide-react";
import { useLocation, useParams } from "wouter";
import { call, tenantApi } from "../../api/clients";
import { saveFile } from "../../api/download";
import { sentence } from "../../api/problem";
import { useStorefront } from "../../brand/storefront";
import { describeWorkers, type Cluster } from "../../clusters/ClusterTable";
import { StateBadge } from "../../display/badges";
import { Mono } from "../../display/Copy";
import { OWNED_REFRESH_MS } from "../../display/owned";
import { Columns, Facts, Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { When } from "../../display/When";
import { formatPrice } from "../../format/money";
import { ConfirmButton } from "../../forms/ConfirmButton";
import { useAction } from "../../forms/useAction";
import { Page } from "../../shell/Page";
import { useMayRunIn } from "../organisation/access";
import { Backups } from "./Backups";
import { Pools } from "./Pools";
import { minorAfter, useClusterVersions } from "./versions";
import { Workers } from "./Workers";

function Actions({ cluster: { id, name, state, version } }: { cluster: Cluster }) {
  const [, navigate] = useLocation();
  const params = { path: { id } };
  const next = minorAfter(version);
  const canUpgrade = useClusterVersions().data?.includes(next) && state === "ready";
  const download = useAction(async () => {
    const made = await call(tenantApi.POST("/v1/clusters/{id}/kubeconfig", { params, body: {} }));
    saveFile(`${name}.kubeconfig.yaml`, made.kubeconfig);
  }, "It has every right in the cluster for 30 days, and cannot be revoked.");
  async function remove() {
    await call(tenantApi.DELETE("/v1/clusters/{id}", { params }));
    navigate("/clusters");
  }
  return (
    <>
      <Button
        leftSection={<Download size={16} />}
        loading={download.busy}
        onClick={() => download.run()}
      >
        Kubeconfig
      </Button>
      {canUpgrade && (
        <ConfirmButton
          variant="default"
          label={`Upgrade to ${next}`}
          title={`Upgrade ${name} to ${next}?`}
          done="The upgrade has begun."
          action={() =>
            call(tenantApi.POST("/v1/clusters/{id}/upgrade", { params, body: { version: next } }))
          }
        >
          The control plane is backed up and restarted. Then each worker in turn is drained and
          upgraded.
        </ConfirmButton>
      )}
      <ConfirmButton
        danger
        variant="light"
        leftSection={<Trash2 size={16} />}
        label="Delete"
        title={`Delete ${name}?`}
        done="The cluster is being deleted."
        action={remove}
      >
        Its workers, its control plane and its backups are all destroyed. This cannot be undone.
      </ConfirmButton>
    </>
  );
}

export default function ClusterPage() {
  const { id } = useParams<{ id: string }>();
  const { currency } = useStorefront();
  const mayRunIn = useMayRunIn();
  const query = useQuery({
    queryKey: ["cluster", id],
    queryFn: () => call(tenantApi.GET("/v1/clusters/{id}", { params: { path: { id } } })),
    refetchInterval: OWNED_REFRESH_MS,
  });
  const known = query.data;
  const mayChange = !!known && known.state !== "deleting" && mayRunIn(known.project);
  return (
    <Page
      title={known?.name ?? "Cluster"}
      back={{ href: "/clusters", label: "Clusters" }}
      badges={
        known && (
          <span role="status" aria-label="State" style={{ display: "flex" }}>
            <StateBadge state={known.state} />
          </span>
        )
      }
      actions={mayChange && <Actions cluster={known} />}
    >
      <Loaded query={query} rows={6}>
        {(cluster) => (
          <>
            {cluster.failure && <Alert color="red">{sentence(cluster.failure)}</Alert>}
            <Columns
              aside={
                <Panel title="Details">
                  <Facts
                    facts={{
                      Kubernetes: cluster.version,
                      "Upgrading to": cluster.upgrading_to,
                      "API server": <Mono>{cluster.endpoint}</Mono>,
                      Workers: describeWorkers(cluster),
                      "An hour": formatPrice(cluster.price_per_hour, currency),
                      Created: <When time={cluster.created_at} />,
                    }}
                  />
                </Panel>
              }
            >
              <Pools {...{ cluster, mayChange }} />
              <Workers {...{ cluster, mayChange }} />
              <Backups {...{ cluster, mayChange }} />
            </Columns>
          </>
        )}
      </Loaded>
    </Page>
  );
}
