// Chooses the weeks and the part of the market to report on.
import { NativeSelect } from "@mantine/core";
import type { Operator } from "../../api/clients";
import { plural } from "../../format/quantity";
import { useFilters } from "../../forms/filters";
import { TIER_NAMES } from "../../market/listing";

const WEEKS = ["4", "8", "12", "26", "53"];
const USUAL = { weeks: "12", gpu_model: "", tier: "", region: "" };
const TIERS = Object.keys(TIER_NAMES) as (keyof typeof TIER_NAMES)[];

export function useScope() {
  const [{ weeks, gpu_model, tier, region }] = useFilters(USUAL);
  return {
    weeks: Number(weeks),
    gpu_model: gpu_model || undefined,
    tier: TIERS.find((known) => known === tier),
    region: region || undefined,
  };
}

/** What is chosen is always among the choices, even if the reply does not have it. */
function including(chosen: string, choices: string[] = []): string[] {
  return chosen && !choices.includes(chosen) ? [...choices, chosen] : choices;
}

export function ScopeFields({ analytics }: { analytics?: Operator<"Analytics"> }) {
  const [filters, setFilters] = useFilters(USUAL);
  const propsFor = (name: keyof typeof USUAL) => ({
    flex: "1 1 9rem",
    maw: "16rem",
    value: filters[name],
    onChange: ({ target }: { target: HTMLSelectElement }) => setFilters({ [name]: target.value }),
  });
  return (
    <>
      <NativeSelect
        aria-label="Weeks"
        data={including(filters.weeks, WEEKS).map((value) => ({
          value,
          label: `Last ${plural(Number(value), "week")}`,
        }))}
        {...propsFor("weeks")}
      />
      <NativeSelect
        aria-label="GPU model"
        data={[
          { value: "", label: "Any GPU model" },
          ...including(filters.gpu_model, analytics?.gpu_models),
        ]}
        {...propsFor("gpu_model")}
      />
      <NativeSelect
        aria-label="Tier"
        data={[
          { value: "", label: "Any tier" },
          ...TIERS.map((value) => ({ value, label: TIER_NAMES[value] })),
        ]}
        {...propsFor("tier")}
      />
      <NativeSelect
        aria-label="Region"
        data={[
          { value: "", label: "Any region" },
          ...including(filters.region, analytics?.regions),
        ]}
        {...propsFor("region")}
      />
    </>
  );
}
