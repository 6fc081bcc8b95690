// An invoice's lines, each of which opens down to the events that it sums.
import { Badge, Button, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { ChevronDown, ChevronRight } from "lucide-react";
import { useState } from "react";
import type { Tenant } from "../api/clients";
import { Panel } from "../display/Panel";
import { compare, scaled } from "../format/decimal";
import { formatExactMoney, formatMoney } from "../format/money";
import { formatGpus, formatUnits, plural } from "../format/quantity";
import { formatMonth, formatUtcTime } from "../format/time";
import classes from "./Invoice.module.css";
import { LineEvents } from "./LineEvents";
import { BASE_UNITS, hasQuantity, isFixedTerm, isMeter, TERM_NAMES } from "./terms";

type Invoice = Tenant<"Invoice">;
type Line = Tenant<"InvoiceLine">;

const LINES_AT_A_TIME = 200;

/** The quantity and the price that the amount comes from. Null where there is only an amount. */
function describeWorking(line: Line, currency: string): string | null {
  const { item, gpu_eighths, seconds, term, unit, unit_price, list_price, included } = line;
  if (!hasQuantity(item)) return null;
  const quantity =
    gpu_eighths && seconds !== null
      ? `${formatGpus(gpu_eighths / 8)} ${gpu_eighths > 8 ? "GPUs" : "GPU"} (${line.offer}) for ${plural(seconds, "second")}`
      : formatUnits(line.units, unit);
  return [
    `${quantity} at ${formatExactMoney(unit_price, currency)} per ${unit}`,
    compare(list_price, unit_price) > 0 && `down from ${formatExactMoney(list_price, currency)}`,
    term && term !== "on_demand" && (isFixedTerm(term) ? `on a term of ${TERM_NAMES[term]}` : term),
    isMeter(item) &&
      included > 0 &&
      `after ${formatUnits(scaled("1", included, BASE_UNITS[item].inUnit), unit)} included`,
  ]
    .filter(Boolean)
    .join(", ");
}

function describeTime({ from, to, seconds }: Line): string {
  if (from === to && !seconds) return `${formatUtcTime(from)} UTC`;
  const rounded = 1000 * (seconds ?? 0) > Date.parse(to) - Date.parse(from);
  return `${formatUtcTime(from)} to ${formatUtcTime(to)} UTC${rounded ? ", rounded up to whole minutes" : ""}`;
}

function LineItem({ invoice, line, number }: { invoice: Invoice; line: Line; number: number }) {
  const [opened, { toggle }] = useDisclosure(false);
  const late = invoice.period !== null && line.from.slice(0, 7) < invoice.period;
  return (
    <li>
      <div className={classes.line}>
        <div>
          <Text fw={600}>
            {(line.item === "gpu" && line.lease_name) || line.description}{" "}
            {late && (
              <Badge component="span" color="yellow">
                Late: {formatMonth(line.from)}
              </Badge>
            )}
          </Text>
          <Text>{describeWorking(line, invoice.currency)}</Text>
          <Text size="xs" c="dimmed">
            {describeTime(line)}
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
            <LineEvents invoice={invoice} line={line} number={number} />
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
        <span>Charge</span>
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
