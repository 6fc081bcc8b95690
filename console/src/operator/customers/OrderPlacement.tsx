// The part of staff's order form that says on how many nodes a lease runs, where, and when.
import { NativeSelect, SimpleGrid, TextInput } from "@mantine/core";
import { isPrepaid, type Term } from "../../billing/terms";
import { Fold } from "../../forms/Fold";
import { orNull } from "../../forms/rules";
import type { ApiForm } from "../../forms/useApiForm";
import { CLOSENESS_CHOICES, WAIT_CHOICES, type Closeness } from "../../leases/placement";
import { TimeInput, timeOf } from "../controls/TimeInput";

export const ONE_NODE_NOW = {
  nodes: "1",
  within: "region" as Closeness,
  region: "",
  starts_at: "",
  ends_at: "",
  wait: "",
};

type Draft = typeof ONE_NODE_NOW & { term: Term };

/** Leaves out what was typed for a field that is no longer shown. */
export function placementOf(draft: Draft, whole: boolean) {
  const nodes = whole ? Number(draft.nodes) : 1;
  const start = whole && isPrepaid(draft.term) && draft.starts_at;
  const end = draft.term === "reserved" && draft.ends_at;
  return {
    nodes,
    within: nodes > 1 ? draft.within : null,
    region: orNull(draft.region),
    starts_at: start ? timeOf(start) : null,
    ends_at: end ? timeOf(end) : null,
    wait: start || draft.term === "reserved" ? null : orNull(draft.wait),
  };
}

interface Props<Values> {
  form: ApiForm<Values>;
  whole: boolean;
}

export function OrderPeriod<Values extends Draft>({ form, whole }: Props<Values>) {
  const { term } = form.values;
  if (!isPrepaid(term)) return null;
  return (
    <SimpleGrid cols={{ base: 1, xs: 2 }}>
      {whole && (
        <TimeInput
          label="Start"
          description="In your time zone. Empty means now."
          {...form.getInputProps("starts_at")}
        />
      )}
      {term === "reserved" && (
        <TimeInput
          label="End"
          description="In your time zone."
          {...form.getInputProps("ends_at")}
        />
      )}
    </SimpleGrid>
  );
}

export function OrderPlacement<Values extends Draft>({ form, whole }: Props<Values>) {
  const { nodes, starts_at } = placementOf(form.values, whole);
  const reserved = form.values.term === "reserved";
  return (
    <Fold title="Placement" hint="Several nodes, a region, or the queue">
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        {whole && <TextInput label="Nodes" inputMode="numeric" {...form.getInputProps("nodes")} />}
        {nodes > 1 && (
          <NativeSelect
            label="Keep the nodes within"
            data={CLOSENESS_CHOICES}
            {...form.getInputProps("within")}
          />
        )}
        <TextInput label="Region" placeholder="Any" {...form.getInputProps("region")} />
        {!reserved && !starts_at && (
          <NativeSelect
            label="Wait for room"
            data={[{ value: "", label: "No" }, ...WAIT_CHOICES]}
            {...form.getInputProps("wait")}
          />
        )}
      </SimpleGrid>
    </Fold>
  );
}
