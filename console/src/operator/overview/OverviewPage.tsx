// The operator's first screen.
import { Group, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Banknote, Box, Building2, Cpu } from "lucide-react";
import { call, operatorApi, type Operator } from "../../api/clients";
import { useStorefront } from "../../brand/storefront";
import { Columns, Panel, Stat, Stats } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { TextLink } from "../../display/TextLink";
import { times } from "../../format/decimal";
import { formatExactMoney, formatMoney } from "../../format/money";
import { formatNumber, plural } from "../../format/quantity";
import { Page } from "../../shell/Page";
import { describeStock } from "../offers/stock";
import { LIVE_MS, useOffers, useOverview } from "../queries";
import { Attention } from "./Attention";
import { Capacity } from "./Capacity";
import { Guide } from "./Guide";

function Figures({
  overview,
  capacity: { active, delivered },
}: {
  overview: Operator<"Overview">;
  capacity: Operator<"Capacity">;
}) {
  const { currency } = useStorefront();
  const revenue = overview.revenue_per_hour;
  return (
    <Stats>
      <Stat
        label="Revenue per hour"
        icon={Banknote}
        value={formatMoney(revenue, currency)}
        note={`${formatMoney(times(revenue, 24), currency)} a day at this rate`}
      />
      <Stat
        label="GPUs active"
        icon={Cpu}
        value={`${Math.round((100 * active.gpus) / Math.max(1, delivered.gpus))}%`}
        note={`${formatNumber(active.gpus)} of ${plural(delivered.gpus, "GPU")}`}
      />
      <Stat
        label="Live leases"
        icon={Box}
        value={formatNumber(overview.live_leases)}
        note="Stopped ones included"
      />
      <Stat
        label="Customers"
        icon={Building2}
        value={formatNumber(overview.organisations)}
        note={`${formatNumber(overview.pending_organisations)} awaiting approval`}
      />
    </Stats>
  );
}

function OnSale() {
  return (
    <Panel
      title="On sale"
      actions={
        <Text>
          <TextLink href="/offers">All offers</TextLink>
        </Text>
      }
    >
      <Loaded query={useOffers()} rows={2}>
        {(offers) => (
          <Stack gap="xs">
            {offers
              .filter(({ on_sale }) => on_sale)
              .slice(0, 6)
              .map((offer) => (
                <Group key={offer.id} justify="space-between" wrap="nowrap">
                  <Text fw={550}>
                    {offer.id}{" "}
                    <Text span c="dimmed">
                      · {describeStock(offer)} free
                    </Text>
                  </Text>
                  <Text flex="none">
                    {formatExactMoney(offer.price_per_gpu_hour, offer.currency)}/GPU-h
                  </Text>
                </Group>
              ))}
            {!offers.some(({ on_sale }) => on_sale) && <Text c="dimmed">Nothing is on sale.</Text>}
          </Stack>
        )}
      </Loaded>
    </Panel>
  );
}

export default function OverviewPage() {
  const overview = useOverview();
  const capacity = useQuery({
    queryKey: ["capacity"],
    queryFn: () => call(operatorApi.GET("/operator/v1/capacity")),
    refetchInterval: LIVE_MS,
  });
  return (
    <Page title="Overview">
      <Loaded query={overview} rows={6}>
        {(overview) => (
          <Loaded query={capacity} rows={6}>
            {(capacity) => (
              <>
                <Guide overview={overview} nodes={capacity.delivered.nodes} />
                <Figures overview={overview} capacity={capacity} />
                <Columns
                  aside={
                    <>
                      <Attention overview={overview} capacity={capacity} />
                      <OnSale />
                    </>
                  }
                >
                  <Capacity capacity={capacity} />
                </Columns>
              </>
            )}
          </Loaded>
        )}
      </Loaded>
    </Page>
  );
}
