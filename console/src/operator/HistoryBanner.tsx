// Says that the cloud's past was made up, so that nobody takes its figures for real ones.
import { Alert } from "@mantine/core";
import { FlaskConical } from "lucide-react";
import { formatTime } from "../format/time";

export function HistoryBanner({ until }: { until: string }) {
  return (
    <Alert mb="lg" py="xs" role="note" color="violet" icon={<FlaskConical size={18} />}>
      <b>Simulated history.</b> Everything before {formatTime(until)} was simulated: customers,
      leases, faults, invoices and the figures that come from them.
    </Alert>
  );
}
