// What the node's watchdog last did to a lease, and why.
import { Alert, Text } from "@mantine/core";
import { ShieldAlert } from "lucide-react";
import { sentence } from "../api/problem";
import { formatExactTime } from "../format/time";
import type { Lease } from "./lease";

type Facts = NonNullable<Lease["incident"]>;

const SANCTIONS: Record<Facts["sanction"], { title: string; color: string }> = {
  throttled: { title: "This pod’s GPU work was slowed", color: "yellow" },
  frozen: { title: "This pod was frozen for a while", color: "yellow" },
  ended: { title: "This pod’s GPU processes were killed", color: "red" },
  stopped: { title: "This lease was stopped", color: "red" },
};

const REMEDIES: Record<Facts["breach"], string> = {
  bypass: "Let programs load the pod’s own CUDA driver library, and not another copy.",
  memory: "Use less GPU memory, or launch a larger share.",
  compute: "Run shorter kernels, or launch a larger share.",
  wrong_card: "Use only the GPUs that nvidia-smi lists in the pod.",
};

export function Incident({ lease: { incident } }: { lease: Lease }) {
  if (!incident) return null;
  return (
    <Alert {...SANCTIONS[incident.sanction]} icon={<ShieldAlert size={18} />}>
      <Text>{sentence(incident.detail)}</Text>
      <Text mt={4}>
        <time dateTime={incident.at}>{formatExactTime(incident.at)}</time> ·{" "}
        {REMEDIES[incident.breach]}
      </Text>
    </Alert>
  );
}
