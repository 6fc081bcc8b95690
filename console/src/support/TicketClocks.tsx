// A ticket's four clocks, each against its tier's target.
import { Group, Progress, Stack, Text } from "@mantine/core";
import type { Tenant } from "../api/clients";
import { StateBadge } from "../display/badges";
import { Panel } from "../display/Panel";
import { formatTime } from "../format/time";
import { CLOCKS, describeHours, describeTarget, formatCovered, spanSeconds } from "./tiers";

type Clock = Tenant<"SupportClock">;

function standingOf({ state, breached, target }: Clock): string {
  if (breached) return state === "running" ? "overdue" : "missed";
  return state === "stopped" && target ? "met" : state;
}

function ClockRow({ clock }: { clock: Clock }) {
  const { kind, state, target, covered_seconds, due_at, breached } = clock;
  const started = state !== "not_started";
  return (
    <div>
      <Group justify="space-between" wrap="nowrap">
        <Text fw={550}>{CLOCKS[kind]}</Text>
        <StateBadge state={standingOf(clock)} color={breached ? "red" : undefined} />
      </Group>
      {started && target && (
        <Progress
          aria-label={`${CLOCKS[kind]}: time used`}
          size={4}
          my={6}
          color={breached ? "red" : state === "stopped" ? "green" : "blue"}
          value={Math.min(100, Math.round((100 * covered_seconds) / spanSeconds(target)))}
        />
      )}
      <Text size="xs" c="dimmed">
        {!started && (target ? `Target ${describeTarget(target)}` : "No target")}
        {started &&
          formatCovered(covered_seconds) +
            (target ? ` of ${describeTarget(target)}` : ", with no target")}
        {state === "running" && due_at && ` · due ${formatTime(due_at)}`}
      </Text>
    </div>
  );
}

export function TicketClocks({ ticket }: { ticket: Tenant<"Ticket"> }) {
  return (
    <Panel
      title="Clocks"
      description={`${ticket.tier.name} tier. They run in its hours: ${describeHours(ticket.tier.hours)}.`}
    >
      <Stack gap="md">
        {ticket.clocks.map((clock) => (
          <ClockRow key={clock.kind} clock={clock} />
        ))}
      </Stack>
    </Panel>
  );
}
