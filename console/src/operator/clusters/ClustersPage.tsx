// The Kubernetes clusters whose control planes this server runs.
import { useCan } from "../../accounts/session";
import { call, sharedApi } from "../../api/clients";
import { ClusterTable, type Cluster } from "../../clusters/ClusterTable";
import { DeleteButton } from "../../forms/rowButtons";
import { Page } from "../../shell/Page";
import { ByCustomer } from "../customers/ByCustomer";

function deleteButton({ id, name }: Cluster) {
  return (
    <DeleteButton
      name={name}
      done="The cluster is being deleted."
      action={() => call(sharedApi.DELETE("/v1/clusters/{id}", { params: { path: { id } } }))}
    >
      The customer’s workers, control plane and backups are all destroyed. This cannot be undone.
    </DeleteButton>
  );
}

function Clusters({ org }: { org?: string }) {
  return <ClusterTable org={org} actions={useCan()("administer_cloud") && deleteButton} />;
}

export default function ClustersPage() {
  return (
    <Page
      title="Clusters"
      description="Customers’ Kubernetes clusters. This server runs their control planes."
    >
      <ByCustomer table={Clusters} />
    </Page>
  );
}
