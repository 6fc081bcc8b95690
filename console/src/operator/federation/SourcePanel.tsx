// One source: what it has spare, and whether its invoices agree with this cloud's records.
import { Alert, List, SimpleGrid, Stack, Text } from "@mantine/core";
import { Scale, TriangleAlert } from "lucide-react";
import type { Operator } from "../../api/clients";
import { sentence } from "../../api/problem";
import { useStorefront } from "../../brand/storefront";
import { Simulated } from "../../display/badges";
import { Mono } from "../../display/Copy";
import { Facts, Panel } from "../../display/Panel";
import { Sums } from "../../display/Sums";
import { When } from "../../display/When";
import { formatPrice } from "../../format/money";
import { formatBytes, formatNumber, plural } from "../../format/quantity";
import { formatSpan } from "../../format/time";
import { Allowed } from "../controls/Allowed";
import { SaleBadge } from "./SaleBadge";
import { ChangeSource } from "./SourceForms";

type Source = Operator<"Source">;

function capacityFacts(capacity: Source["capacity"]) {
  if (!capacity) return { GPUs: "Not known yet" };
  const { gpu_model, gpu_memory_bytes, free_gpus, most_gpus, floor, currency } = capacity;
  return {
    GPUs: gpu_model ? `${gpu_model}, ${formatBytes(gpu_memory_bytes)}` : "None at present",
    Free: `${formatNumber(free_gpus)} on one node`,
    "Your limit": plural(most_gpus, "GPU"),
    Region: capacity.region,
    Notice: formatSpan(capacity.notice),
    "Its floor": `${formatPrice(floor, currency)} a GPU-hour`,
  };
}

function Books({ books }: Pick<Source, "books">) {
  const { currency } = useStorefront();
  return (
    <Stack gap="sm">
      <Sums
        currency={currency}
        rows={[
          { label: "Cost by your ledger", note: "before tax", amount: books.recorded },
          { label: "Invoiced", note: plural(books.invoices, "invoice"), amount: books.invoiced },
          { label: "Not yet invoiced", amount: books.uninvoiced, total: true },
        ]}
      />
      {books.differences.length > 0 ? (
        <Alert role="status" color="yellow" icon={<Scale size={18} />} title="The books differ">
          <List size="sm">
            {books.differences.map((difference) => (
              <List.Item key={difference}>{sentence(difference)}</List.Item>
            ))}
          </List>
        </Alert>
      ) : (
        books.invoices > 0 && <Text c="dimmed">Its invoices agree with your records.</Text>
      )}
    </Stack>
  );
}

export function SourcePanel({ source }: { source: Source }) {
  return (
    <Panel
      title={source.name}
      description={<Mono>{source.url}</Mono>}
      actions={
        <>
          {source.capacity?.simulated && <Simulated />}
          <SaleBadge onSale={source.on_sale} />
          <Allowed to="administer_cloud">
            <ChangeSource source={source} />
          </Allowed>
        </>
      }
    >
      {source.failure && (
        <Alert
          role="status"
          color="red"
          mb="md"
          icon={<TriangleAlert size={18} />}
          title="The last attempt to reach it failed"
        >
          {sentence(source.failure)}
        </Alert>
      )}
      <SimpleGrid cols={{ base: 1, md: 2 }} spacing="xl">
        <Facts
          facts={{
            ...capacityFacts(source.capacity),
            Markup: `${source.markup}%`,
            "Live leases": formatNumber(source.live_leases),
            "Last heard": <When time={source.heard_at} />,
          }}
        />
        <Books books={source.books} />
      </SimpleGrid>
    </Panel>
  );
}
