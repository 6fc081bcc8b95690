// The fleet map: every GPU's eighths, holders and health.
import { Button, NativeSelect, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { SearchX, Server } from "lucide-react";
import { useMemo } from "react";
import { call, everyPage, operatorApi } from "../../api/clients";
import { Panel } from "../../display/Panel";
import { Empty, Loaded } from "../../display/states";
import { formatNumber, plural } from "../../format/quantity";
import { SearchFilter, useFilters } from "../../forms/filters";
import { CLASS_OPTIONS } from "../../leases/isolation";
import { Page } from "../../shell/Page";
import { AddNode } from "../nodes/AddNode";
import { LIVE_MS } from "../queries";
import { countConditions, type MapNode } from "./conditions";
import { Grid } from "./Grid";
import { Legend } from "./Legend";
import { gpuTest, matchingNodes } from "./matching";

const LARGE_FLEET = 250;
const NO_FILTER = { search: "", model: "", condition: "", isolation: "" };
const byName = new Intl.Collator("en", { numeric: true });

async function loadFleet(): Promise<MapNode[]> {
  const nodes = await everyPage((query) =>
    call(operatorApi.GET("/operator/v1/fleet-map", { params: { query } })),
  );
  return nodes.sort((a, b) => byName.compare(a.name, b.name));
}

function FilteredMap({ fleet }: { fleet: MapNode[] }) {
  const [{ search, model, condition, isolation }, setFilters] = useFilters(NO_FILTER);
  const counts = useMemo(() => countConditions(fleet), [fleet]);
  const models = useMemo(
    () => [...new Set(fleet.map((node) => node.gpu_model))].filter(Boolean).sort(),
    [fleet],
  );
  const filter = useMemo(
    () => ({ search, model, condition, isolation }),
    [search, model, condition, isolation],
  );
  const matches = useMemo(() => gpuTest(filter), [filter]);
  const nodes = useMemo(() => matchingNodes(fleet, filter), [fleet, filter]);

  return (
    <>
      <Legend
        counts={counts}
        chosen={condition}
        onChoose={(condition) => setFilters({ condition })}
      />
      <Panel
        flush
        filters={
          <>
            <SearchFilter
              label="Search the map"
              placeholder="Node, customer or lease"
              value={search}
              onChange={(search) => setFilters({ search })}
            />
            <NativeSelect
              aria-label="GPU model"
              data={[{ value: "", label: "All models" }, ...models]}
              value={model}
              onChange={(event) => setFilters({ model: event.target.value })}
            />
            <NativeSelect
              aria-label="Isolation class"
              data={[{ value: "", label: "All classes" }, ...CLASS_OPTIONS]}
              value={isolation}
              onChange={(event) => setFilters({ isolation: event.target.value })}
            />
            <Text c="dimmed" ml="auto" role="status" style={{ alignSelf: "center" }}>
              {nodes.length < fleet.length && `${formatNumber(nodes.length)} of `}
              {plural(fleet.length, "node")}
            </Text>
          </>
        }
      >
        {nodes.length > 0 ? (
          <Grid key={Object.values(filter).join("\n")} nodes={nodes} matches={matches} />
        ) : (
          <Empty
            icon={SearchX}
            title="No GPUs match"
            action={
              <Button variant="default" onClick={() => setFilters(NO_FILTER)}>
                Clear filters
              </Button>
            }
          />
        )}
      </Panel>
      <Text id="map-keys" size="xs" c="dimmed">
        Each bar is one GPU, in eighths. One that is sold in shares is named for their class. Arrow
        keys move through the map, and Enter opens a GPU or a node.
      </Text>
    </>
  );
}

export default function MapPage() {
  const fleet = useQuery({
    queryKey: ["fleet-map"],
    queryFn: loadFleet,
    refetchInterval: ({ state }) => ((state.data?.length ?? 0) > LARGE_FLEET ? 2 : 1) * LIVE_MS,
  });
  return (
    <Page
      title="Fleet map"
      description="Who holds each GPU, and how it is doing. It updates by itself."
      actions={<AddNode />}
    >
      <Loaded query={fleet} rows={8}>
        {(nodes) =>
          nodes.length > 0 ? (
            <FilteredMap fleet={nodes} />
          ) : (
            <Panel>
              <Empty
                icon={Server}
                title="No nodes yet"
                text="Add a node, and its GPUs appear here."
              />
            </Panel>
          )
        }
      </Loaded>
    </Page>
  );
}
