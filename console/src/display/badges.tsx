// Small labels for states. The word carries the meaning; the colour only helps.
import { Badge } from "@mantine/core";
import { humanise } from "../format/quantity";

const STATES_BY_COLOUR = {
  green: [
    "active",
    "healthy",
    "ready",
    "online",
    "delivered",
    "sent",
    "met",
    "ok",
    "succeeded",
    "allowed",
    "approved",
    "resolved",
    "on_sale",
    "enabled",
    "available",
    "paid",
    "erased",
  ],
  blue: [
    "queued",
    "reserved",
    "provisioning",
    "verifying",
    "open",
    "running",
    "pulling",
    "fetching",
    "invited",
    "preparing",
    "moving",
    "starting",
    "joining",
    "upgrading",
    "restoring",
  ],
  yellow: [
    "pending",
    "impaired",
    "cordoned",
    "waiting",
    "retrying",
    "releasing",
    "high",
    "disputed",
    "wiping",
    "deleting",
    "unconfirmed",
    "deprecated",
    "unhealthy",
    "draining",
  ],
  red: [
    "failed",
    "suspended",
    "silent",
    "lost",
    "denied",
    "refused",
    "breached",
    "missed",
    "urgent",
    "overdue",
  ],
};

export function stateColour(state: string): string {
  const found = Object.entries(STATES_BY_COLOUR).find(([, states]) => states.includes(state));
  return found?.[0] ?? "gray";
}

export function StateBadge({
  state,
  label,
  color,
}: {
  state: string;
  label?: string;
  color?: string;
}) {
  return (
    <Badge
      component="span"
      color={color ?? stateColour(state)}
      leftSection={<span className="dot" />}
    >
      {label ?? humanise(state)}
    </Badge>
  );
}

export function Simulated() {
  return (
    <Badge component="span" color="violet" title="These GPUs are simulated. They do no real work.">
      Simulated
    </Badge>
  );
}
