// How many whole GPUs an order takes, on how many nodes, and where.
import { NativeSelect, NumberInput, SimpleGrid } from "@mantine/core";
import type { ApiForm } from "../../forms/useApiForm";
import { CLOSENESS_CHOICES } from "../../leases/placement";
import { isMachine, NOUNS } from "../../leases/products";
import { useAvailability } from "../queries";
import { mostOf, type Offer } from "../storefront/offers";
import type { Draft } from "./order";
import { MOST_NODES } from "./wish";

interface Props {
  form: ApiForm<Draft>;
  offer: Offer;
}

const COUNT = {
  styles: { wrapper: { width: 120 } },
  clampBehavior: "none",
  allowDecimal: false,
  allowNegative: false,
} as const;

function describeRoom(offer: Offer): string {
  const lots = offer.lot > 1 ? `Sold in lots of ${offer.lot}. ` : "";
  const most = mostOf(offer);
  return most > 0
    ? `${lots}One ${NOUNS[offer.product]} can have up to ${most} right now.`
    : `${lots}None is free now, but you can queue or reserve.`;
}

/** Machines are ordered one at a time, in the sizes that their nodes can keep apart. */
function MachineSize({ form, offer }: Props) {
  const counts = new Set([...offer.gpu_counts, Number(form.values.gpus)]);
  return (
    <NativeSelect
      label="Number of GPUs"
      description={describeRoom(offer)}
      styles={COUNT.styles}
      data={[...counts].sort((a, b) => a - b).map(String)}
      {...form.getInputProps("gpus")}
    />
  );
}

export function SizeFields({ form, offer }: Props) {
  if (isMachine(offer)) return <MachineSize form={form} offer={offer} />;
  const several = Number(form.values.nodes) > 1;
  return (
    <SimpleGrid cols={{ base: 1, xs: 2 }}>
      <NumberInput
        label={several ? "Number of GPUs on each node" : "Number of GPUs"}
        description={describeRoom(offer)}
        min={offer.lot}
        step={offer.lot}
        {...COUNT}
        {...form.getInputProps("gpus")}
      />
      <NumberInput
        label="Number of nodes"
        description="One pod on each. You get all of them or none."
        min={1}
        max={MOST_NODES}
        {...COUNT}
        {...form.getInputProps("nodes")}
      />
      {several && (
        <NativeSelect
          label="Keep the nodes within"
          description="Closer is faster, and harder to find room for."
          data={CLOSENESS_CHOICES}
          {...form.getInputProps("within")}
        />
      )}
    </SimpleGrid>
  );
}

/** Nothing, where there is only one region. */
export function RegionField({ form }: { form: ApiForm<Draft> }) {
  const known = useAvailability().data?.items.map(({ region }) => region) ?? [];
  const regions = [...new Set([...known, form.values.region])].filter(Boolean).sort();
  if (regions.length < 2 && !form.values.region) return null;
  return (
    <SimpleGrid cols={{ base: 1, xs: 2 }}>
      <NativeSelect
        label="Region"
        data={[{ value: "", label: "Any region" }, ...regions]}
        {...form.getInputProps("region")}
      />
    </SimpleGrid>
  );
}
