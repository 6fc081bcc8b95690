// The organisation's Kubernetes clusters, and the ordering of one.
import { NativeSelect } from "@mantine/core";
import { Plus } from "lucide-react";
import { useLocation } from "wouter";
import { useCan } from "../../accounts/session";
import { call, tenantApi } from "../../api/clients";
import { ClusterTable } from "../../clusters/ClusterTable";
import { Panel } from "../../display/Panel";
import { FormButton } from "../../forms/FormButton";
import { Page } from "../../shell/Page";
import { named, NameField } from "../NameField";
import { ANY_PLACE, PlaceFields, usePlaces } from "../organisation/place";
import { NEW_POOL, POOL_RULES, PoolFields, poolFrom } from "./PoolFields";
import { useClusterVersions } from "./versions";

function NewCluster({ versions }: { versions: string[] }) {
  const [, navigate] = useLocation();
  const { projectOf, regionOf } = usePlaces();
  return (
    <FormButton
      leftSection={<Plus size={16} />}
      label="New cluster"
      title="New cluster"
      submitLabel="Order cluster"
      done={() => "Cluster ordered."}
      form={{
        initialValues: { name: "", version: versions.at(-1), ...NEW_POOL, ...ANY_PLACE },
        validate: { name: named, ...POOL_RULES },
        submit: async (draft) => {
          const { id } = await call(
            tenantApi.POST("/v1/clusters", {
              body: {
                name: draft.name.trim(),
                version: draft.version,
                pools: [poolFrom("main", draft)],
                project: projectOf(draft),
                region: regionOf(draft),
              },
            }),
          );
          navigate(`/clusters/${id}`);
        },
      }}
    >
      {(form) => (
        <>
          <NameField placeholder="training" {...form.getInputProps("name")} />
          <NativeSelect
            label="Kubernetes version"
            data={versions}
            {...form.getInputProps("version")}
          />
          <PoolFields form={form} />
          <PlaceFields form={form} />
        </>
      )}
    </FormButton>
  );
}

export default function ClustersPage() {
  const versions = useClusterVersions().data;
  const mayOrder = useCan()("run_leases");
  return (
    <Page
      title="Clusters"
      description={
        versions?.length === 0
          ? "This cloud does not sell Kubernetes clusters."
          : "Kubernetes, with its control plane run and backed up for you. You pay for its workers."
      }
      actions={mayOrder && versions && versions.length > 0 && <NewCluster versions={versions} />}
    >
      <Panel flush>
        <ClusterTable />
      </Panel>
    </Page>
  );
}
