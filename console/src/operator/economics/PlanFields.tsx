// The inputs of a capacity plan.
import { Checkbox, SimpleGrid, Text, TextInput } from "@mantine/core";
import { plural } from "../../format/quantity";
import { Fold } from "../../forms/Fold";
import { MoneyInput } from "../../forms/MoneyInput";
import type { ApiForm } from "../../forms/useApiForm";
import { PercentInput } from "../controls/PercentInput";
import { CostFields } from "./CostFields";
import type { TypedPlan } from "./plan";

export function PlanFields({ form }: { form: ApiForm<TypedPlan> }) {
  const field = form.getInputProps;
  return (
    <>
      <SimpleGrid cols={{ base: 2, sm: 3, lg: 6 }}>
        <TextInput label="GPUs" inputMode="numeric" description="Installed." {...field("gpus")} />
        <TextInput
          label="Hours"
          inputMode="numeric"
          description="In a month."
          {...field("hours")}
        />
        <PercentInput label="Health" description="Of installed hours." {...field("health")} />
        <PercentInput label="Occupancy" description="Of healthy hours." {...field("occupancy")} />
        <PercentInput label="Billable" description="Of occupied hours." {...field("billable")} />
        <MoneyInput label="Price" description="For a GPU-hour." {...field("price_per_gpu_hour")} />
      </SimpleGrid>
      <Fold title="Costs" hint={plural(form.values.costs.length, "item")}>
        <Text c="dimmed">
          Changes here are for the what-if only. The saved costs stay as they are.
        </Text>
        <CostFields form={form} />
      </Fold>
      <Fold title="Weak first year" hint="Slow sales and a falling price">
        <SimpleGrid cols={{ base: 2, lg: 4 }}>
          <PercentInput
            label="First month’s occupancy"
            description="A quarter of the plan’s unless given."
            {...field("weak_year.first_occupancy")}
          />
          <PercentInput
            label="Twelfth month’s occupancy"
            description="Three quarters of the plan’s unless given."
            {...field("weak_year.last_occupancy")}
          />
          <PercentInput
            label="Fall in price"
            placeholder="20"
            description="By the twelfth month."
            {...field("weak_year.price_fall")}
          />
          <MoneyInput label="Opening cash" placeholder="0" {...field("weak_year.opening_cash")} />
        </SimpleGrid>
        <Checkbox
          label="Capital is financed"
          description="It is paid for month by month, and not at the start."
          {...field("weak_year.capital_is_financed", { type: "checkbox" })}
        />
      </Fold>
    </>
  );
}
