// The costs that the measured figures use.
import { useQuery } from "@tanstack/react-query";
import { Coins } from "lucide-react";
import { call, operatorApi } from "../../api/clients";
import { useStorefront } from "../../brand/storefront";
import { DataTable, TwoLines } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { formatExactMoney } from "../../format/money";
import { humanise, plural } from "../../format/quantity";
import { FormButton } from "../../forms/FormButton";
import { ImportLink } from "../imports/ImportLink";
import { CostFields } from "./CostFields";
import { atCostField, basisOf, COST_RULES, costOf, typedCost, type Cost } from "./costs";

function EditCosts({ costs }: { costs: Cost[] }) {
  return (
    <FormButton
      label="Edit costs"
      title="Saved costs"
      submitLabel="Save"
      variant="default"
      dialogSize="56rem"
      form={{
        initialValues: { costs: (costs.length > 0 ? costs : [{}]).map(typedCost) },
        validate: { costs: COST_RULES },
        submit(typed) {
          const costs = typed.costs.map(costOf);
          return call(operatorApi.PUT("/operator/v1/costs", { body: { costs } })).catch(
            atCostField(costs),
          );
        },
      }}
      done={() => "The costs were saved."}
    >
      {(form) => <CostFields form={form} />}
    </FormButton>
  );
}

function describeBasis({ category, life_months, residual }: Cost): string {
  if (category !== "capital") return basisOf(category);
  const left = Number(residual) > 0 ? `, then worth ${residual}%` : "";
  return `Over ${plural(life_months ?? 48, "month")}${left}`;
}

export function SavedCosts() {
  const { currency } = useStorefront();
  const query = useQuery({
    queryKey: ["costs"],
    queryFn: () => call(operatorApi.GET("/operator/v1/costs")),
  });
  return (
    <Panel
      flush
      title="Saved costs"
      description="The measured figures use these, and the purchase prices in the inventory."
      actions={
        <>
          <ImportLink kind="costs" />
          {query.data && <EditCosts costs={query.data.costs} />}
        </>
      }
    >
      <Loaded query={query}>
        {({ costs }) => (
          <DataTable
            label="Saved costs"
            rows={costs}
            rowsAtATime={25}
            rowKey={({ name, category }) => `${category} ${name}`}
            empty={{
              icon: Coins,
              title: "No costs are saved",
              text: "Without them, all revenue counts as profit.",
            }}
            columns={[
              { header: "Cost", cell: ({ name }) => <TwoLines>{name}</TwoLines> },
              { header: "Category", cell: ({ category }) => humanise(category) },
              {
                header: "Amount",
                kind: "number",
                cell: (cost) => (
                  <TwoLines under={describeBasis(cost)}>
                    {formatExactMoney(cost.amount, currency)}
                  </TwoLines>
                ),
              },
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}
