// The steps of a ticket that start and stop its clocks.
import { Button, Group, type ButtonProps } from "@mantine/core";
import { call, operatorApi, type Operator } from "../../api/clients";
import { useAction } from "../../forms/useAction";

type Ticket = Operator<"Ticket">;
type Milestone = Operator<"TicketMilestone">["milestone"];

const WORDING: Record<Milestone, [label: string, done: string]> = {
  taken_up: ["Take up", "The intake clock has stopped."],
  outage_found: ["Treat as outage", "The restoration clock runs from when the ticket was opened."],
  restored: ["Service restored", "The restoration clock has stopped."],
  hardware_fault_found: ["Hardware fault found", "The replacement clock is running."],
  hardware_replaced: ["Hardware replaced", "The replacement clock has stopped."],
  resolved: ["Resolve", "The ticket was resolved."],
};

function isRunning({ clocks }: Ticket, clock: Ticket["clocks"][number]["kind"]): boolean {
  return clocks.some(({ kind, state }) => kind === clock && state === "running");
}

function Reach({
  ticket: { id },
  milestone,
  ...button
}: { ticket: Ticket; milestone: Milestone } & ButtonProps) {
  const [label, done] = WORDING[milestone];
  const reach = useAction(
    () =>
      call(
        operatorApi.POST("/operator/v1/tickets/{id}/milestones", {
          params: { path: { id } },
          body: { milestone },
        }),
      ),
    done,
  );
  return (
    <Button
      variant="default"
      {...button}
      aria-busy={reach.busy}
      onClick={() => reach.busy || reach.run()}
    >
      {label}
    </Button>
  );
}

export function TicketActions({ ticket }: { ticket: Ticket }) {
  return (
    <>
      {isRunning(ticket, "intake") && <Reach ticket={ticket} milestone="taken_up" />}
      {ticket.state !== "resolved" && (
        <Reach ticket={ticket} milestone="resolved" variant="filled" />
      )}
    </>
  );
}

export function Milestones({ ticket }: { ticket: Ticket }) {
  return (
    <Group gap="xs">
      <Reach
        ticket={ticket}
        size="xs"
        milestone={isRunning(ticket, "restoration") ? "restored" : "outage_found"}
      />
      <Reach
        ticket={ticket}
        size="xs"
        milestone={
          isRunning(ticket, "hardware_replacement") ? "hardware_replaced" : "hardware_fault_found"
        }
      />
    </Group>
  );
}
