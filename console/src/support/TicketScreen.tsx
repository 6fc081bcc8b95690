// A ticket's conversation, beside its clocks and its lease's timeline.
import { Badge, Group, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useParams } from "wouter";
import { call, isOperatorConsole, sharedApi, type Tenant } from "../api/clients";
import { initialOf } from "../brand/BrandMark";
import { Columns, Panel } from "../display/Panel";
import { Loaded } from "../display/states";
import { TextLink } from "../display/TextLink";
import { When } from "../display/When";
import { humanise } from "../format/quantity";
import { formatTime } from "../format/time";
import { Timeline } from "../leases/Timeline";
import { Page } from "../shell/Page";
import classes from "./Conversation.module.css";
import { TicketClocks } from "./TicketClocks";
import { TicketBadges } from "./TicketTable";

export type Thread = Tenant<"TicketThread">;

function Conversation({ messages }: { messages: Thread["messages"] }) {
  return (
    <ol className={classes.messages} aria-label="Conversation">
      {messages.map(({ number, at, author, from_staff, internal, text }) => (
        <li key={number} data-staff={from_staff || undefined} data-internal={internal || undefined}>
          <span className={classes.avatar} aria-hidden>
            {initialOf(author)}
          </span>
          <div className={classes.message}>
            <Group gap={8}>
              <Text fw={600}>{author}</Text>
              {from_staff && (
                <Badge color={internal ? "yellow" : undefined}>
                  {internal ? "Internal note" : "Staff"}
                </Badge>
              )}
              <Text size="xs" c="dimmed">
                <When time={at} />
              </Text>
            </Group>
            <Text mt={4} dir="auto" style={{ whiteSpace: "pre-wrap" }}>
              {text}
            </Text>
          </div>
        </li>
      ))}
    </ol>
  );
}

function Summary({ ticket }: { ticket: Thread["ticket"] }) {
  return (
    <>
      {humanise(ticket.kind)}
      {isOperatorConsole && (
        <>
          {" "}
          from{" "}
          <TextLink inline href={`/customers/${ticket.org}`}>
            {ticket.organisation}
          </TextLink>
        </>
      )}
      {ticket.lease && (
        <>
          {" "}
          about{" "}
          <TextLink inline href={`/leases/${ticket.lease}`}>
            {ticket.lease_name ?? ticket.lease}
          </TextLink>
        </>
      )}
      , opened {formatTime(ticket.created_at)}
    </>
  );
}

interface Props {
  /** Buttons beside the title. */
  actions?: (thread: Thread) => ReactNode;
  /** The form under the conversation. */
  reply: (thread: Thread) => ReactNode;
  /** Panels under the clocks. */
  aside?: (thread: Thread) => ReactNode;
}

export function TicketScreen({ actions, reply, aside }: Props) {
  const { id } = useParams<{ id: string }>();
  const query = useQuery({
    queryKey: ["ticket", id],
    queryFn: () => call(sharedApi.GET("/v1/tickets/{id}", { params: { path: { id } } })),
    // Each read by staff is an entry in the audit log.
    refetchInterval: isOperatorConsole ? false : 15_000,
  });
  const ticket = query.data?.ticket;
  return (
    <Page
      title={ticket?.subject ?? "Ticket"}
      back={{ href: "/tickets", label: "Tickets" }}
      badges={ticket && <TicketBadges ticket={ticket} />}
      description={ticket && <Summary ticket={ticket} />}
      actions={query.data && actions?.(query.data)}
    >
      <Loaded query={query} rows={6}>
        {(thread) => (
          <Columns
            aside={
              <>
                <TicketClocks ticket={thread.ticket} />
                {aside?.(thread)}
                {thread.ticket.lease && (
                  <Panel title="Lease timeline">
                    <Timeline entries={thread.timeline} />
                  </Panel>
                )}
              </>
            }
          >
            <Panel flush>
              <Conversation messages={thread.messages} />
            </Panel>
            <Panel>{reply(thread)}</Panel>
          </Columns>
        )}
      </Loaded>
    </Page>
  );
}
