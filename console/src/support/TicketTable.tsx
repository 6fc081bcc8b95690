// Tickets, newest first.
import { Group } from "@mantine/core";
import { call, isOperatorConsole, sharedApi, type Tenant } from "../api/clients";
import { StateBadge } from "../display/badges";
import { TwoLines } from "../display/DataTable";
import { PagedTable } from "../display/PagedTable";
import type { EmptyProps } from "../display/states";
import { TextLink } from "../display/TextLink";
import { When } from "../display/When";
import { humanise } from "../format/quantity";

type Ticket = Tenant<"Ticket">;

export function TicketBadges({ ticket }: { ticket: Ticket }) {
  const waiting = isOperatorConsole ? "Waiting for customer" : "Waiting for you";
  const overdue = ticket.clocks.some(({ state, breached }) => breached && state === "running");
  return (
    <Group gap={6} display="inline-flex">
      <StateBadge state={ticket.state} label={ticket.state === "waiting" ? waiting : undefined} />
      {overdue && <StateBadge state="overdue" />}
    </Group>
  );
}

function nextDue({ clocks }: Ticket): string | null {
  return (
    clocks
      .flatMap(({ state, due_at }) => (state === "running" && due_at ? [due_at] : []))
      .sort()[0] ?? null
  );
}

interface Props {
  filter: { unresolved?: boolean; org?: string; lease?: string };
  empty: EmptyProps;
  pageSize?: number;
}

export function TicketTable({ filter, empty, pageSize }: Props) {
  return (
    <PagedTable
      label="Tickets"
      queryKey={["tickets", filter, pageSize]}
      load={(page) =>
        call(
          sharedApi.GET("/v1/tickets", {
            params: { query: { ...page, ...filter, newest_first: true } },
          }),
        )
      }
      pageSize={pageSize}
      rowKey={({ id }) => id}
      empty={empty}
      columns={[
        {
          header: "Subject",
          cell: ({ id, subject, kind }) => (
            <TwoLines under={humanise(kind)}>
              <TextLink href={`/tickets/${id}`}>{subject}</TextLink>
            </TwoLines>
          ),
        },
        { header: "State", cell: (ticket) => <TicketBadges ticket={ticket} /> },
        isOperatorConsole &&
          !filter.org && {
            header: "Customer",
            cell: ({ org, organisation }) => (
              <TextLink href={`/customers/${org}`}>{organisation}</TextLink>
            ),
          },
        {
          header: "Lease",
          cell: ({ lease, lease_name }) =>
            lease && <TextLink href={`/leases/${lease}`}>{lease_name ?? lease}</TextLink>,
        },
        { header: "Next due", cell: (ticket) => <When time={nextDue(ticket)} never="" /> },
        { header: "Updated", kind: "number", cell: ({ updated_at }) => <When time={updated_at} /> },
      ]}
    />
  );
}
