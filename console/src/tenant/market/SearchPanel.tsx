// The filters of a search of the market.
import { Input, NativeSelect, Stack, Switch } from "@mantine/core";
import { useStorefront } from "../../brand/storefront";
import { Panel } from "../../display/Panel";
import { formatGpus } from "../../format/quantity";
import { SearchFilter } from "../../forms/filters";
import { Fold } from "../../forms/Fold";
import { CLASS_NAMES } from "../../leases/isolation";
import { PRODUCT_NAMES } from "../../leases/products";
import { TIER_NAMES } from "../../market/listing";
import classes from "./Market.module.css";
import { faultIn, hasAny, useSearch, type Search } from "./search";

type Choices = [value: string, label: string][];

const TERMS: Choices = [
  ["on_demand", "On demand"],
  ["interruptible", "Interruptible, by auction"],
  ["reserved", "Resold terms"],
];
const SORTS: Choices = [
  ["best", "Best for its price"],
  ["price", "Cheapest"],
  ["reliability", "Most reliable"],
];
const SIZES: Choices = [0.125, 0.25, 0.5, 1, 2, 4, 8].map((n) => [String(n), formatGpus(n)]);
const MEMORIES: Choices = ["16", "24", "40", "48", "80", "140"].map((n) => [n, `${n} GiB`]);
const RELIABILITIES: Choices = ["80", "90", "95", "98", "99"].map((n) => [n, `${n}%`]);

const FOLDED = [
  "tier",
  "min_memory_gib",
  "min_cuda",
  "min_rocm",
  "region",
  "max_price",
  "min_reliability",
  "isolation",
  "product",
] as const;

export const NARROWING = [...FOLDED, "gpu_model", "gpus", "term", "operator_only"] as const;

function orAny(choices: Choices): Choices {
  return [["", "Any"], ...choices];
}

export function SearchPanel() {
  const { currency } = useStorefront();
  const [search, change] = useSearch();
  const choice = (name: keyof Search, label: string, choices: Choices) => (
    <NativeSelect
      label={label}
      data={choices.map(([value, label]) => ({ value, label }))}
      value={search[name]}
      onChange={({ target }) => change({ [name]: target.value })}
    />
  );
  const text = (name: keyof Search, label: string, placeholder: string) => (
    <Input.Wrapper label={label} labelElement="div" error={faultIn(search, name)}>
      <SearchFilter
        label={label}
        placeholder={placeholder}
        value={search[name]}
        onChange={(typed) => change({ [name]: typed })}
      />
    </Input.Wrapper>
  );
  return (
    <Panel>
      <Stack role="search" aria-label="Listings">
        <div className={classes.filters}>
          {text("gpu_model", "GPU model", "Such as H100")}
          {choice("gpus", "Number of GPUs", orAny(SIZES))}
          {choice("term", "Term", TERMS)}
          {choice("sort", "Sort by", SORTS)}
        </div>
        <Switch
          label="The operator’s hosts only"
          checked={search.operator_only !== ""}
          onChange={({ target }) => change({ operator_only: target.checked ? "true" : "" })}
        />
        <Fold
          title="More filters"
          hint="Tier, memory, versions, region, price, reliability and isolation"
          startsOpen={hasAny(search, FOLDED)}
        >
          <div className={classes.filters}>
            {choice("tier", "Tier", orAny(Object.entries(TIER_NAMES)))}
            {choice("min_memory_gib", "Least GPU memory", orAny(MEMORIES))}
            {text("min_cuda", "Least CUDA version", "Such as 12.4")}
            {text("min_rocm", "Least ROCm version", "Such as 6.2")}
            {text("region", "Region", "Any")}
            {text("max_price", `Most per GPU-hour, in ${currency}`, "Any")}
            {choice("min_reliability", "Least reliability", orAny(RELIABILITIES))}
            {choice("isolation", "Isolation", orAny(Object.entries(CLASS_NAMES)))}
            {choice("product", "Product", Object.entries(PRODUCT_NAMES))}
          </div>
        </Fold>
      </Stack>
    </Panel>
  );
}
