// An invoice's lines, each of which opens down to the events that it sums.
import { Button, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { ChevronDown, ChevronRight } from "lucide-react";
import { useState } from "react";
import { call, sharedApi, type Tenant } from "../api/clients";
import { Mono } from "../display/Copy";
import { PagedTable } from "../display/PagedTable";
import { Panel } from "../display/Panel";
import { formatExactMoney, formatMoney } from "../format/money";
import { formatGpus, formatNumber, plural } from "../format/quantity";
import { formatUtcTime } from "../format/time";
import classes from "./Invoice.module.css";

type Invoice = Tenant<"Invoice">;
type Line = Invoice["lines"][number];
type Usage = Line & { rounds_up?: number | null };

const LINES_AT_A_TIME = 200;

function Events({ invoice, number }: { invoice: Invoice; number: number }) {
  const path = { id: invoice.id, line: String(number) };
  async function load(query: { after?: string; limit: number }) {
    const page = await call(
      sharedApi.GET("/v1/invoices/{id}/lines/{line}/events", { params: { path, query } }),
    );
    // A line is made of `usage.recorded` events, whose data has a line's own members.
    return {
      ...page,
      items: page.items.map((event) => ({ ...event, usage: event.data as unknown as Usage })),
    };
  }
  return (
    <PagedTable
      label={`Events of line ${number}`}
      queryKey={["invoice-events", path]}
      load={load}
      pageSize={10}
      rowKey={({ id }) => id}
      empty={{ title: "No events" }}
      columns={[
        { header: "Event", cell: ({ id }) => <Mono>{id}</Mono> },
        { header: "From (UTC)", cell: ({ usage }) => formatUtcTime(usage.from) },
        {
          header: "To (UTC)",
          cell: ({ usage }) =>
            usage.rounds_up
              ? `Rounds up a run of ${formatNumber(usage.rounds_up)} s`
              : formatUtcTime(usage.to),
        },
        { header: "Seconds", kind: "number", cell: ({ usage }) => formatNumber(usage.seconds) },
        {
          header: "Amount",
          kind: "number",
          cell: ({ usage }) => formatExactMoney(usage.amount, invoice.currency),
        },
      ]}
    />
  );
}

function LineItem({ invoice, line, number }: { invoice: Invoice; line: Line; number: number }) {
  const [opened, { toggle }] = useDisclosure(false);
  const price = formatExactMoney(line.price_per_gpu_hour, invoice.currency);
  return (
    <li>
      <div className={classes.line}>
        <div>
          <Text fw={600}>{line.lease_name}</Text>
          <Text>
            {formatGpus(line.gpu_eighths / 8)} {line.gpu_eighths > 8 ? "GPUs" : "GPU"} ({line.offer}
            ) for {plural(line.seconds, "second")} at {price} per GPU-hour
          </Text>
          <Text size="xs" c="dimmed">
            {formatUtcTime(line.from)} to {formatUtcTime(line.to)} UTC
            {1000 * line.seconds > Date.parse(line.to) - Date.parse(line.from) &&
              ", rounded up to whole minutes"}
          </Text>
        </div>
        <div className={classes.end}>
          <Text fw={600}>{formatMoney(line.amount, invoice.currency)}</Text>
          <Button
            className="screen-only"
            variant="subtle"
            size="compact-xs"
            mr={-6}
            mt={4}
            aria-expanded={opened}
            onClick={toggle}
            rightSection={opened ? <ChevronDown size={14} /> : <ChevronRight size={14} />}
          >
            {plural(line.event_ids.length, "event")}
          </Button>
        </div>
      </div>
      {opened && (
        <div className={classes.events}>
          <Panel flush>
            <Events invoice={invoice} number={number} />
          </Panel>
        </div>
      )}
    </li>
  );
}

export function InvoiceLines({ invoice }: { invoice: Invoice }) {
  const [shown, setShown] = useState(LINES_AT_A_TIME);
  const { lines } = invoice;
  if (lines.length === 0) return <Text c="dimmed">There was no usage in this period.</Text>;
  return (
    <div>
      <div className={classes.columns} aria-hidden>
        <span>Lease</span>
        <span>Amount</span>
      </div>
      <ol className={classes.lines} aria-label="Lines">
        {lines.slice(0, shown).map((line, index) => (
          <LineItem key={index} invoice={invoice} line={line} number={index + 1} />
        ))}
      </ol>
      {lines.length > shown && (
        <Button variant="default" mt="sm" onClick={() => setShown(lines.length)}>
          Show {plural(lines.length - shown, "more line")}
        </Button>
      )}
    </div>
  );
}
