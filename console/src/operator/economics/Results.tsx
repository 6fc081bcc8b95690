// What a capacity plan comes to.
import { SimpleGrid } from "@mantine/core";
import { ChartLine } from "lucide-react";
import { Panel, Stat, Stats } from "../../display/Panel";
import { Empty } from "../../display/states";
import { formatNumber } from "../../format/quantity";
import { formatShare } from "../figures";
import { Cash } from "./Cash";
import { HourCosts, Hours } from "./Formula";
import { Margins } from "./Margins";
import { useMoneyFormats } from "./money";
import type { Forecast } from "./plan";

function breakEvenOf({ plan, outlook: { planned, break_even_occupancy: even } }: Forecast) {
  if (!planned) return { value: "–", note: "Needs a price" };
  if (!even) return { value: "Never", note: "No hour earns more than it costs" };
  return {
    value: formatShare(even),
    note:
      Number(even) > 100
        ? "Even a full fleet makes a loss"
        : `The plan has ${formatShare(plan.occupancy)}`,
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
        label="Cost of each"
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
      <SimpleGrid cols={{ base: 1, lg: 2 }} spacing="lg">
        <Hours {...forecast} />
        <HourCosts {...forecast} />
      </SimpleGrid>
      {outlook.planned ? (
        <>
          <Margins outlook={outlook} />
          <Cash outlook={outlook} />
        </>
      ) : (
        <Panel>
          <Empty
            icon={ChartLine}
            title="Margin and cash need a price"
            text="Enter one among the inputs, and calculate."
          />
        </Panel>
      )}
    </>
  );
}
