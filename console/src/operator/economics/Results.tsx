// What a capacity plan comes to.
import { SimpleGrid } from "@mantine/core";
import { ChartLine } from "lucide-react";
import { Panel, Stat, Stats } from "../../display/Panel";
import { Empty } from "../../display/states";
import { formatNumber } from "../../format/quantity";
import { formatShare } from "../figures";
import { CashChart, CashTable } from "./Cash";
import { HourCosts, Hours } from "./Formula";
import { MarginChart, MarginTable } from "./Margins";
import { useMoneyFormats } from "./money";
import type { Forecast } from "./plan";

function breakEvenOf({ plan, basis, outlook: { planned, break_even_occupancy: even } }: Forecast) {
  if (!planned) return { value: "–", note: "Needs a price" };
  if (!even) return { value: "Never", note: "No hour earns more than it costs" };
  if (Number(even) > 100) return { value: "Over 100%", note: "Even a full fleet makes a loss" };
  return {
    value: formatShare(even),
    note: `Against ${formatShare(plan.occupancy)} ${basis.toLowerCase()}`,
  };
}

function Headlines(forecast: Forecast) {
  const { money, rate } = useMoneyFormats();
  const { plan, outlook } = forecast;
  const { planned, cost_per_gpu_hour: cost } = outlook;
  return (
    <Stats>
      <Stat
        label="Billable GPU-hours"
        value={formatNumber(outlook.billable_gpu_hours)}
        note={`Of ${formatNumber(outlook.installed_gpu_hours)} installed`}
      />
      <Stat
        label="Cost per GPU-hour"
        value={cost ? rate(cost) : "–"}
        note={
          cost
            ? plan.price_per_gpu_hour && `Sold at ${rate(plan.price_per_gpu_hour)}`
            : "Needs costs and billable hours"
        }
      />
      <Stat
        label="Profit in a month"
        value={planned ? money(planned.profit) : "–"}
        note={planned ? planned.margin && `${formatShare(planned.margin)} margin` : "Needs a price"}
      />
      <Stat label="Break-even occupancy" {...breakEvenOf(forecast)} />
    </Stats>
  );
}

export function Results(forecast: Forecast) {
  const { outlook } = forecast;
  return (
    <>
      <Headlines {...forecast} />
      {outlook.planned ? (
        <SimpleGrid cols={{ base: 1, lg: 2 }} spacing="lg">
          <MarginChart {...forecast} />
          <CashChart {...forecast} />
        </SimpleGrid>
      ) : (
        <Panel>
          <Empty
            icon={ChartLine}
            title="Margin and cash need a price"
            text="Enter one among the inputs, and calculate."
          />
        </Panel>
      )}
      <SimpleGrid cols={{ base: 1, lg: 2 }} spacing="lg">
        <Hours {...forecast} />
        <HourCosts {...forecast} />
      </SimpleGrid>
      {outlook.planned && (
        <>
          <MarginTable {...forecast} />
          <CashTable {...forecast} />
        </>
      )}
    </>
  );
}
