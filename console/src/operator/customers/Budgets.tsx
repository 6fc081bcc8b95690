// What each of a customer's projects may spend in a month, and has.
import { call, operatorApi, type Operator } from "../../api/clients";
import { useStorefront } from "../../brand/storefront";
import { TwoLines } from "../../display/DataTable";
import { PagedTable } from "../../display/PagedTable";
import { Panel } from "../../display/Panel";
import { formatMoney } from "../../format/money";
import type { Customer } from "./customer";

function describeEffect({ amount, warn_only, is_default }: Operator<"Budget">) {
  const effect = warn_only ? "Only warns" : "Stops leases";
  return amount && (is_default ? `${effect}. The account’s default` : effect);
}

export function Budgets({ customer: { id: org } }: { customer: Customer }) {
  const { currency } = useStorefront();
  return (
    <Panel flush title="Project budgets" description="For each UTC month. The customer sets them.">
      <PagedTable
        label="Project budgets"
        queryKey={["budgets", org]}
        load={(query) =>
          call(
            operatorApi.GET("/operator/v1/organisations/{org}/budgets", {
              params: { path: { org }, query },
            }),
          )
        }
        pageSize={10}
        rowKey={({ project }) => project}
        empty={{ title: "No projects" }}
        columns={[
          { header: "Project", cell: ({ name }) => <TwoLines>{name}</TwoLines> },
          {
            header: "Budget",
            cell: (budget) => (
              <TwoLines under={describeEffect(budget)}>
                {budget.amount ? formatMoney(budget.amount, currency) : "None"}
              </TwoLines>
            ),
          },
          {
            header: "Spent this month",
            kind: "number",
            cell: ({ spent }) => formatMoney(spent, currency),
          },
        ]}
      />
    </Panel>
  );
}
