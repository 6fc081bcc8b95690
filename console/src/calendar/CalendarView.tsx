// Reservations, terms and maintenance over time: by node for staff, by lease for a customer.
import { ActionIcon, Button, Group, SegmentedControl, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { CalendarRange, ChevronLeft, ChevronRight, SearchX } from "lucide-react";
import { useState } from "react";
import { useSearchParams } from "wouter";
import { call, sharedApi } from "../api/clients";
import { Panel } from "../display/Panel";
import { Empty, Loaded } from "../display/states";
import { useNow } from "../display/When";
import { formatNumber, humanise } from "../format/quantity";
import { SearchInput } from "../forms/SearchInput";
import { Gantt, Legend } from "./Gantt";
import { matches, rowsByLease, rowsByNode } from "./rows";
import { dayOf, describePeriod, midnight, SPAN_DAYS, ticksOf, type Span } from "./spans";

const SPANS = Object.keys(SPAN_DAYS) as Span[];
const ROWS_AT_A_TIME = 25;

/** The period is kept in the address, so that it is still there after a look at a lease. */
function useView(now: number) {
  const [params, setParams] = useSearchParams();
  const span = SPANS.find((known) => known === params.get("span")) ?? "week";
  const from = midnight(Date.parse(`${params.get("from")}T00:00`) || now);
  function set(name: "span" | "from", value: string | null) {
    const next = new URLSearchParams(location.search);
    if (value) next.set(name, value);
    else next.delete(name);
    setParams(next, { replace: true });
  }
  return { span, period: { from, to: midnight(from, SPAN_DAYS[span]) }, set };
}

function Controls({ span, period, set }: ReturnType<typeof useView>) {
  const move = (spans: number) =>
    set("from", dayOf(midnight(period.from, spans * SPAN_DAYS[span])));
  return (
    <>
      <Group gap={6} wrap="nowrap">
        <ActionIcon
          variant="default"
          size={36}
          aria-label={`Previous ${span}`}
          onClick={() => move(-1)}
        >
          <ChevronLeft size={16} />
        </ActionIcon>
        <Button variant="default" onClick={() => set("from", null)}>
          Today
        </Button>
        <ActionIcon variant="default" size={36} aria-label={`Next ${span}`} onClick={() => move(1)}>
          <ChevronRight size={16} />
        </ActionIcon>
      </Group>
      <Text fw={600} mr="auto" aria-live="polite">
        {describePeriod(period)}
      </Text>
      <SegmentedControl
        aria-label="Span"
        data={SPANS.map((value) => ({ value, label: humanise(value) }))}
        value={span}
        onChange={(value) => set("span", value)}
      />
    </>
  );
}

function Pager({
  first,
  count,
  turnTo,
}: {
  first: number;
  count: number;
  turnTo: (row: number) => void;
}) {
  if (count <= ROWS_AT_A_TIME) return null;
  const last = Math.min(count, first + ROWS_AT_A_TIME);
  const look = { variant: "default", size: "xs" };
  return (
    <Group component="nav" aria-label="Calendar pages" gap="xs">
      <Text c="dimmed" aria-live="polite">
        Rows {formatNumber(first + 1)} to {formatNumber(last)} of {formatNumber(count)}
      </Text>
      <Button {...look} disabled={first === 0} onClick={() => turnTo(first - ROWS_AT_A_TIME)}>
        Previous
      </Button>
      <Button {...look} disabled={last === count} onClick={() => turnTo(last)}>
        Next
      </Button>
    </Group>
  );
}

export function CalendarView({ side }: { side: "tenant" | "operator" }) {
  const forStaff = side === "operator";
  const now = useNow();
  const view = useView(now);
  const { span, period } = view;
  const [{ search, top }, setPlace] = useState({ search: "", top: 0 });
  const query = {
    from: new Date(period.from).toISOString(),
    to: new Date(period.to).toISOString(),
  };
  const calendar = useQuery({
    queryKey: ["calendar", query],
    queryFn: () => call(sharedApi.GET("/v1/calendar", { params: { query } })),
    // Each read by staff is an entry in the audit log.
    refetchInterval: forStaff ? false : 15_000,
  });
  return (
    <Panel
      flush
      filters={
        <Group flex={1} gap="sm">
          <Controls {...view} />
          <SearchInput
            aria-label="Search the calendar"
            placeholder={forStaff ? "Node, lease or customer" : "Lease"}
            w={{ base: "100%", sm: 220 }}
            onSearch={(search = "") => setPlace({ search, top: 0 })}
          />
        </Group>
      }
    >
      <Loaded query={calendar} rows={4}>
        {({ entries }) => {
          const all = (forStaff ? rowsByNode : rowsByLease)(entries);
          const rows = all.filter((row) => matches(row, search));
          if (all.length === 0) {
            return (
              <Empty
                icon={CalendarRange}
                title="Nothing is planned in this period"
                text="Reservations, fixed terms and maintenance appear here until they are over."
              />
            );
          }
          if (rows.length === 0)
            return <Empty icon={SearchX} title="Nothing in this period matches" />;
          const first = top < rows.length ? top : 0;
          return (
            <>
              <Gantt
                rows={rows.slice(first, first + ROWS_AT_A_TIME)}
                ticks={ticksOf(span, period.from)}
                withCustomers={forStaff}
                {...{ period, now }}
              />
              <Group
                justify="space-between"
                px="md"
                py="sm"
                style={{ borderTop: "1px solid var(--line)" }}
              >
                <Legend />
                <Pager
                  first={first}
                  count={rows.length}
                  turnTo={(top) => setPlace({ search, top })}
                />
              </Group>
            </>
          );
        }}
      </Loaded>
    </Panel>
  );
}
