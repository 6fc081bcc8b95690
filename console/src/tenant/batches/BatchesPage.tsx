// The organisation's batches, the newest first.
import { Text } from "@mantine/core";
import { FileStack } from "lucide-react";
import { useCan } from "../../accounts/session";
import { call, tenantApi, type Paged } from "../../api/clients";
import { sentence } from "../../api/problem";
import { useStorefront } from "../../brand/storefront";
import { TwoLines } from "../../display/DataTable";
import { OWNED_REFRESH_MS } from "../../display/owned";
import { PagedTable } from "../../display/PagedTable";
import { Panel } from "../../display/Panel";
import { TextLink } from "../../display/TextLink";
import { When } from "../../display/When";
import { formatSmallMoney } from "../../format/money";
import { Page } from "../../shell/Page";
import { timeOf, titleOf, type Batch } from "./batch";
import { BatchBadge } from "./BatchBadge";
import { BatchProgress } from "./BatchProgress";
import { NewBatch } from "./NewBatch";

async function load(query: { after?: string; limit: number }): Promise<Paged<Batch>> {
  const list = await call(tenantApi.GET("/openai/v1/batches", { params: { query } }));
  return { items: list.data, next: list.has_more ? list.last_id : null };
}

export default function BatchesPage() {
  const { currency } = useStorefront();
  return (
    <Page
      title="Batches"
      description="Files of requests, answered within a day at the batch price."
      actions={useCan()("run_leases") && <NewBatch />}
    >
      <Panel flush>
        <PagedTable
          label="Batches"
          queryKey={["batches"]}
          load={load}
          refreshMs={OWNED_REFRESH_MS}
          rowKey={({ id }) => id}
          empty={{ icon: FileStack, title: "No batches yet" }}
          columns={[
            {
              header: "Batch",
              cell: (batch) => (
                <TwoLines under={batch.endpoint}>
                  <TextLink href={`/batches/${batch.id}`}>{titleOf(batch)}</TextLink>
                </TwoLines>
              ),
            },
            { header: "Model", cell: ({ model }) => model },
            {
              header: "State",
              cell: (batch) => (
                <>
                  <BatchBadge batch={batch} />
                  {batch.waiting_for && (
                    <Text size="xs" c="dimmed" mt={2} maw="18rem">
                      {sentence(batch.waiting_for)}
                    </Text>
                  )}
                </>
              ),
            },
            { header: "Progress", cell: (batch) => <BatchProgress batch={batch} /> },
            { header: "Created", cell: ({ created_at }) => <When time={timeOf(created_at)} /> },
            {
              header: "Cost",
              kind: "number",
              cell: ({ amount }) => formatSmallMoney(amount, currency),
            },
          ]}
        />
      </Panel>
    </Page>
  );
}
