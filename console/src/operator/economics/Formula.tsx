// The steps from installed to billable GPU-hours, and what each of those costs.
import { Progress } from "@mantine/core";
import { Coins } from "lucide-react";
import { DataTable, TwoLines } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { formatNumber, humanise, plural } from "../../format/quantity";
import { formatQuantity } from "../figures";
import { CATEGORIES } from "./costs";
import { useMoneyFormats } from "./money";
import type { Forecast } from "./plan";

export function Hours({ plan, outlook }: Forecast) {
  const installed = outlook.installed_gpu_hours;
  const healthy = (installed * Number(plan.health)) / 100;
  const occupied = (healthy * Number(plan.occupancy)) / 100;
  const steps = [
    {
      name: "Installed",
      how: `${plural(plan.gpus, "GPU")} × ${plural(plan.hours, "hour")}`,
      hours: installed,
    },
    { name: "Healthy", how: `× ${formatQuantity(plan.health)}% health`, hours: healthy },
    { name: "Occupied", how: `× ${formatQuantity(plan.occupancy)}% occupancy`, hours: occupied },
    {
      name: "Billable",
      how: `× ${formatQuantity(plan.billable)}% billable`,
      hours: outlook.billable_gpu_hours,
    },
  ];
  return (
    <Panel flush title="From installed to billable">
      <DataTable
        label="From installed to billable"
        rows={steps}
        rowKey={({ name }) => name}
        empty={{ title: "No hours" }}
        columns={[
          { header: "Step", cell: ({ name, how }) => <TwoLines under={how}>{name}</TwoLines> },
          {
            header: "Of installed",
            cell: ({ name, hours }) => (
              <Progress
                aria-label={`${name}, as a share of installed`}
                miw={120}
                value={Math.round((100 * hours) / Math.max(1, installed))}
              />
            ),
          },
          {
            header: "GPU-hours",
            kind: "number",
            cell: ({ hours }) => formatNumber(Math.round(hours)),
          },
        ]}
      />
    </Panel>
  );
}

export function HourCosts({ plan, outlook }: Forecast) {
  const { money, rate } = useMoneyFormats();
  const hours = outlook.billable_gpu_hours;
  const fixed = CATEGORIES.flatMap((category) => {
    const amount = outlook.fixed_costs[category];
    if (!amount || Number(amount) === 0) return [];
    const name = category === "capital" ? "Capital recovery" : humanise(category);
    return [{ name, month: money(amount), hour: hours > 0 ? rate(amount, hours) : "–" }];
  });
  const variable = { name: "Variable", month: null, hour: rate(outlook.variable_cost) };
  const total = {
    name: <b>Total</b>,
    month: <b>{money(outlook.fixed_cost)}</b>,
    hour: <b>{outlook.cost_per_gpu_hour ? rate(outlook.cost_per_gpu_hour) : "–"}</b>,
  };
  const rows = plan.costs.length > 0 ? [...fixed, variable, total] : [];
  return (
    <Panel flush title="Cost per billable GPU-hour">
      <DataTable
        label="Cost per billable GPU-hour"
        rows={rows}
        rowKey={(row) => rows.indexOf(row)}
        empty={{
          icon: Coins,
          title: "The plan has no costs",
          text: "Add some to the inputs for a what-if, or save your own below.",
        }}
        columns={[
          { header: "Category", cell: ({ name }) => name },
          { header: "Fixed, for a month", kind: "number", cell: ({ month }) => month },
          { header: "Per GPU-hour", kind: "number", cell: ({ hour }) => hour },
        ]}
      />
    </Panel>
  );
}
