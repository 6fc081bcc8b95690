// When an order starts and ends: on demand, interruptibly, on a fixed term or for a period.
import { Checkbox, SimpleGrid, Stack } from "@mantine/core";
import { waysToRent } from "../../billing/prices";
import { isFixedTerm } from "../../billing/terms";
import { Panel } from "../../display/Panel";
import { useNow } from "../../display/When";
import type { ApiForm } from "../../forms/useApiForm";
import { isShare } from "../../leases/isolation";
import { priceOn, type Offer } from "../storefront/offers";
import { TimeField } from "../TimeField";
import { BidField } from "./BidField";
import { rentedUnder, type Draft } from "./order";
import { TermChoices } from "./TermChoices";
import type { Wished } from "./wish";

interface Props {
  form: ApiForm<Draft>;
  offer: Offer;
  wish: Wished;
}

export function WhenPanel({ form, offer, wish: { term, starts_at } }: Props) {
  const now = useNow();
  const prices = waysToRent(offer);
  if (prices.length === 1 && term === "on_demand") return null;
  const whole = !isShare(offer.isolation);
  const start = whole && (
    <TimeField
      label="Start"
      description={term === "reserved" ? "Empty means now." : undefined}
      {...form.getInputProps("starts_at")}
    />
  );
  return (
    <Panel title="When">
      <Stack>
        <TermChoices
          prices={prices}
          rented={rentedUnder(offer, form.values)}
          from={starts_at ? Date.parse(starts_at) : now}
          currency={offer.currency}
          value={term}
          onChange={(chosen) => form.setFieldValue("term", chosen)}
        />
        {term === "interruptible" && (
          <BidField form={form} floor={priceOn(offer, term).price_per_gpu_hour} />
        )}
        {term === "reserved" && (
          <SimpleGrid cols={{ base: 1, xs: 2 }}>
            {start}
            <TimeField label="End" {...form.getInputProps("ends_at")} />
          </SimpleGrid>
        )}
        {isFixedTerm(term) && (
          <Checkbox
            label="Renew automatically"
            description="Buys the same term again an hour before each ends, at the price of the day."
            {...form.getInputProps("auto_renew", { type: "checkbox" })}
          />
        )}
        {isFixedTerm(term) && whole && (
          <>
            <Checkbox
              label="Begin at a later time"
              description="Its GPUs are set aside from then."
              {...form.getInputProps("later", { type: "checkbox" })}
            />
            {form.values.later && <SimpleGrid cols={{ base: 1, xs: 2 }}>{start}</SimpleGrid>}
          </>
        )}
      </Stack>
    </Panel>
  );
}
