// Whether the fleet pays.
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { call, operatorApi } from "../../api/clients";
import { Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { Page } from "../../shell/Page";
import { usePeriod } from "../controls/period";
import { Planner } from "./Planner";
import { SavedCosts } from "./SavedCosts";

export default function EconomicsPage() {
  const { span, picker } = usePeriod("Last 30 days");
  const query = useQuery({
    queryKey: ["economics", span],
    queryFn: () => call(operatorApi.GET("/operator/v1/economics", { params: { query: span } })),
    placeholderData: keepPreviousData,
  });
  return (
    <Page title="Economics" description="What a GPU-hour costs you, and whether the fleet pays.">
      {query.data ? (
        <Planner measured={query.data} picker={picker} />
      ) : (
        <Panel title="Inputs" filters={picker}>
          <Loaded query={query} rows={6}>
            {() => null}
          </Loaded>
        </Panel>
      )}
      <SavedCosts />
    </Page>
  );
}
