// The fields for what a model's tokens sell for, and what it costs to serve.
import { Divider, SimpleGrid, Text } from "@mantine/core";
import { FieldGroup } from "../../forms/FieldGroup";
import { Fold } from "../../forms/Fold";
import { MoneyInput } from "../../forms/MoneyInput";
import type { ApiForm } from "../../forms/useApiForm";
import { LimitFields } from "../../inference/LimitFields";
import { PRICE_PARTS } from "../../inference/prices";
import { PercentInput } from "../controls/PercentInput";
import { CustomerPicker } from "../customers/CustomerPicker";
import type { Draft } from "./draft";

const THREE = { base: 1, xs: 3 };

export function SaleFields({ form, isNew }: { form: ApiForm<Draft>; isNew: boolean }) {
  return (
    <>
      <Divider />
      <FieldGroup form={form} path="price_per_million">
        <Text fw={600}>Prices of a million tokens</Text>
        <SimpleGrid cols={THREE}>
          {PRICE_PARTS.map(({ part, name }) => (
            <MoneyInput
              key={part}
              label={name}
              placeholder={part === "cached_input" ? "As input" : undefined}
              {...form.getInputProps(`price_per_million.${part}`)}
            />
          ))}
        </SimpleGrid>
      </FieldGroup>
      <SimpleGrid cols={THREE}>
        <PercentInput
          label="Batch discount"
          description="Also off the flex tier."
          {...form.getInputProps("batch_discount")}
        />
        <PercentInput
          label="Priority surcharge"
          description="With 0, that tier is not sold."
          {...form.getInputProps("priority_surcharge")}
        />
        <MoneyInput
          label="Cost per replica-hour"
          description={
            form.values.source === "deployment"
              ? "For margins. Its offer’s price unless given."
              : "For margins. Each upstream is a replica."
          }
          {...form.getInputProps("cost_per_replica_hour")}
        />
      </SimpleGrid>
      <Fold title="Limits" hint="For each customer">
        <LimitFields form={form} />
      </Fold>
      {isNew && (
        <Fold title="Private model" hint="For one customer">
          <CustomerPicker
            label="Only for"
            placeholder="Everyone"
            description="Nobody else sees it. This cannot be changed later."
            {...form.getInputProps("private_to")}
          />
        </Fold>
      )}
    </>
  );
}
