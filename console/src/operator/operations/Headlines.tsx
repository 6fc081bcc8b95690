// The figures that say at a glance how well the cloud was run.
import { SimpleGrid } from "@mantine/core";
import {
  CircleX,
  Cpu,
  HeartPulse,
  LifeBuoy,
  MessageSquareWarning,
  Radar,
  Rocket,
  TimerReset,
} from "lucide-react";
import type { Operator } from "../../api/clients";
import { Stat } from "../../display/Panel";
import { formatNumber, plural } from "../../format/quantity";
import { formatQuantity, formatShare } from "../figures";
import { formatMillis } from "./Timings";

function timed({ count, median_ms }: Operator<"Timing">, what: string) {
  return {
    value: formatMillis(median_ms),
    note: count > 0 ? `Median of ${plural(count, what)}` : `No ${what}s to measure`,
  };
}

export function Headlines({ operations }: { operations: Operator<"Operations"> }) {
  const { orders, refused_orders, failed_starts, disputes, invoices, open_disputes } = operations;
  return (
    <SimpleGrid cols={{ base: 2, md: 4 }}>
      <Stat
        label="Healthy capacity"
        icon={HeartPulse}
        value={formatShare(operations.healthy_capacity)}
        note="Of the GPU-hours delivered"
      />
      <Stat
        label="Occupancy"
        icon={Cpu}
        value={formatShare(operations.occupancy)}
        note="Paid part of the healthy GPU-hours"
      />
      <Stat label="Provisioning time" icon={Rocket} {...timed(operations.provisioning, "order")} />
      <Stat
        label="Failed allocations"
        icon={CircleX}
        value={formatNumber(refused_orders + failed_starts)}
        note={`${formatNumber(refused_orders)} refused and ${formatNumber(failed_starts)} failed, of ${plural(orders, "order")}`}
      />
      <Stat label="Time to detect" icon={Radar} {...timed(operations.time_to_detect, "fault")} />
      <Stat
        label="Time to restore"
        icon={TimerReset}
        {...timed(operations.time_to_restore, "outage")}
      />
      <Stat
        label="Support hours"
        icon={LifeBuoy}
        value={`${formatQuantity(operations.support_hours_per_customer)} h`}
        note="Per active customer"
      />
      <Stat
        label="Invoice disputes"
        icon={MessageSquareWarning}
        value={formatNumber(disputes)}
        note={`${plural(invoices, "invoice")} issued; ${formatNumber(open_disputes)} in dispute now`}
      />
    </SimpleGrid>
  );
}
