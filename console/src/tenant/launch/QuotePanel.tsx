// The server's word on whether an order would find room, when, and at what price.
import { Alert, Button, Stack, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { call, tenantApi, type Tenant } from "../../api/clients";
import { describeError, Problem, sentence } from "../../api/problem";
import { waysToRent } from "../../billing/prices";
import { StateBadge } from "../../display/badges";
import { Facts, Panel } from "../../display/Panel";
import { Loading } from "../../display/states";
import { useNow } from "../../display/When";
import { formatMoney, formatPrice } from "../../format/money";
import { formatTime } from "../../format/time";
import type { Offer } from "../storefront/offers";
import { movedTo, type WishDraft, type Wished } from "./wish";

interface Props {
  offer: Offer;
  wish: Wished;
  onChange: (fields: Partial<WishDraft>) => void;
}

function Answer({ quote, offer, wish, onChange }: Props & { quote: Tenant<"Quote"> }) {
  const now = useNow();
  const { shortage, earliest_start, ends_at, total, currency, free_to_cancel_until } = quote;
  const mayReserve = total !== null || waysToRent(offer).some(({ term }) => term === "reserved");
  return (
    <Stack gap="sm" align="stretch">
      <Facts
        facts={{
          Room: shortage ? (
            <StateBadge state="waiting" label="No room as asked" />
          ) : (
            <StateBadge state="available" label="There is room" />
          ),
          Why: shortage && sentence(shortage.detail),
          [shortage ? "Earliest start" : "Starts"]: !earliest_start
            ? "No planned end makes room"
            : shortage || wish.starts_at
              ? formatTime(earliest_start)
              : "Now",
          Ends: ends_at && formatTime(ends_at),
          "Per hour": formatPrice(quote.price_per_hour, currency),
          Total: total && formatMoney(total, currency),
          "Free to cancel": free_to_cancel_until && `Until ${formatTime(free_to_cancel_until)}`,
        }}
      />
      {shortage && earliest_start && mayReserve && (
        <div>
          <Button variant="light" onClick={() => onChange(movedTo(earliest_start, wish, now))}>
            {total === null ? "Reserve from the earliest start" : "Take the earliest start"}
          </Button>
        </div>
      )}
      {shortage?.can_wait && (
        <Text c="dimmed">Press Launch to see what else would fit, or to wait in the queue.</Text>
      )}
    </Stack>
  );
}

export function QuotePanel(props: Props) {
  const typing = JSON.stringify(props.wish);
  const [settled] = useDebouncedValue(typing, 300);
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: ["quote", settled],
    queryFn: ({ signal }) =>
      call(
        tenantApi.GET("/v1/quote", { params: { query: JSON.parse(settled) as Wished }, signal }),
      ),
    placeholderData: keepPreviousData,
    refetchInterval: 15_000,
  });
  const field = error instanceof Problem ? error.field : null;
  return (
    <Panel
      title="Quote"
      description="For the GPUs, without meters, fees or tax. A quote sets nothing aside."
    >
      <div role="status" aria-label="Quote" aria-busy={typing !== settled || isPlaceholderData}>
        {error ? (
          <Alert color="yellow" role="note" py="sm">
            {field ? sentence(field.message) : describeError(error)}
          </Alert>
        ) : data ? (
          <Answer quote={data} {...props} />
        ) : (
          <Loading />
        )}
      </div>
    </Panel>
  );
}
