// One batch: how far it has come, what it has cost, and its files.
import { Alert, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Ban, Hourglass } from "lucide-react";
import { useParams } from "wouter";
import { useCan } from "../../accounts/session";
import { call, tenantApi } from "../../api/clients";
import { sentence } from "../../api/problem";
import { useStorefront } from "../../brand/storefront";
import { Mono } from "../../display/Copy";
import { Columns, Facts, Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { formatSmallMoney } from "../../format/money";
import { formatNumber } from "../../format/quantity";
import { formatTime } from "../../format/time";
import { ConfirmButton } from "../../forms/ConfirmButton";
import { Page } from "../../shell/Page";
import { hasEnded, timeOf, titleOf, type Batch } from "./batch";
import { BatchBadge } from "./BatchBadge";
import { BatchProgress } from "./BatchProgress";
import { LineErrors } from "./LineErrors";
import { Manifest } from "./Manifest";

const RUNNING_MS = 1000;

function Details({ batch }: { batch: Batch }) {
  const { currency } = useStorefront();
  const { input_tokens, input_tokens_details, output_tokens } = batch.usage;
  const ended = batch.completed_at ?? batch.failed_at ?? batch.cancelled_at ?? batch.expired_at;
  return (
    <Panel title="Details">
      <Facts
        facts={{
          Model: batch.model,
          Endpoint: <Mono>{batch.endpoint}</Mono>,
          "Input tokens": `${formatNumber(input_tokens)} (${formatNumber(input_tokens_details.cached_tokens)} cached)`,
          "Output tokens": formatNumber(output_tokens),
          Cost: formatSmallMoney(batch.amount, currency),
          Created: formatTime(timeOf(batch.created_at)),
          Expires: !hasEnded(batch) && formatTime(timeOf(batch.expires_at)),
          Ended: ended && formatTime(timeOf(ended)),
          Id: <Mono>{batch.id}</Mono>,
        }}
      />
    </Panel>
  );
}

function Cancel({ batch }: { batch: Batch }) {
  const { id, status } = batch;
  if (!useCan()("run_leases") || (status !== "validating" && status !== "in_progress")) return null;
  return (
    <ConfirmButton
      danger
      variant="light"
      leftSection={<Ban size={16} />}
      label="Cancel batch"
      title={`Cancel ${titleOf(batch)}?`}
      action={() =>
        call(tenantApi.POST("/openai/v1/batches/{id}/cancel", { params: { path: { id } } }))
      }
    >
      The requests that are done are kept, and charged. The rest are not run.
    </ConfirmButton>
  );
}

function Outcome({ batch }: { batch: Batch }) {
  if (batch.errors) return <LineErrors errors={batch.errors.data} />;
  const note =
    batch.status === "validating"
      ? "Its lines are being checked."
      : hasEnded(batch)
        ? batch.request_counts.total === 0 && "No request was run."
        : "Its files can be downloaded once it has ended.";
  return (
    <>
      <Panel title="Progress">
        <Stack gap="xs">
          <BatchProgress batch={batch} />
          {note && <Text c="dimmed">{note}</Text>}
        </Stack>
      </Panel>
      {hasEnded(batch) && <Manifest id={batch.id} />}
    </>
  );
}

export default function BatchPage() {
  const { id } = useParams<{ id: string }>();
  const query = useQuery({
    queryKey: ["batch", id],
    queryFn: () => call(tenantApi.GET("/openai/v1/batches/{id}", { params: { path: { id } } })),
    refetchInterval: ({ state: { data } }) => (data && !hasEnded(data) ? RUNNING_MS : false),
  });
  const known = query.data;
  return (
    <Page
      title={known ? titleOf(known) : "Batch"}
      back={{ href: "/batches", label: "Batches" }}
      badges={
        known && (
          <span role="status" aria-label="State" style={{ display: "flex" }}>
            <BatchBadge batch={known} />
          </span>
        )
      }
      actions={known && <Cancel batch={known} />}
    >
      <Loaded query={query} rows={6}>
        {(batch) => (
          <>
            {batch.waiting_for && (
              <Alert color="yellow" icon={<Hourglass size={18} />} title="It is held up">
                {sentence(batch.waiting_for)} It goes on by itself once it can.
              </Alert>
            )}
            <Columns aside={<Details batch={batch} />}>
              <Outcome batch={batch} />
            </Columns>
          </>
        )}
      </Loaded>
    </Page>
  );
}
