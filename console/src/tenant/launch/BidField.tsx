// What an interruptible order is willing to pay.
import { SimpleGrid, Text } from "@mantine/core";
import { useStorefront } from "../../brand/storefront";
import { formatExactMoney } from "../../format/money";
import { MoneyInput } from "../../forms/MoneyInput";
import type { ApiForm } from "../../forms/useApiForm";
import { INTERRUPTIBLE_MEANS } from "../storefront/offers";
import type { Draft } from "./order";

export function BidField({ form, floor }: { form: ApiForm<Draft>; floor: string }) {
  const { currency } = useStorefront();
  return (
    <>
      <Text c="dimmed">{INTERRUPTIBLE_MEANS}</Text>
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        <MoneyInput
          label="Bid per GPU-hour"
          description={`You pay your bid, and a higher one can displace you. Empty means the floor, ${formatExactMoney(floor, currency)}.`}
          {...form.getInputProps("bid")}
        />
      </SimpleGrid>
    </>
  );
}
