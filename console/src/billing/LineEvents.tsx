// The events that one line of an invoice sums.
import { call, sharedApi, type Tenant } from "../api/clients";
import { Mono } from "../display/Copy";
import { PagedTable } from "../display/PagedTable";
import { negate } from "../format/decimal";
import { formatExactMoney } from "../format/money";
import { formatNumber } from "../format/quantity";
import { formatUtcTime } from "../format/time";
import { BASE_UNITS, isMeter, isTokens } from "./terms";

/** What the events of GPU time, of a meter, of a fee, of a promotion and of a credit say. */
interface Charge {
  from: string;
  amount: string;
  to?: string;
  seconds?: number;
  rounds_up?: number | null;
  quantity?: number;
  included?: number;
  price_per_gpu_hour?: string;
  service_level?: Tenant<"ServiceLevel">;
}

/** Why money came back: `outage.credited` carries its service level, and `usage.reversed` has none. */
function describeCredit(
  { service_level: level, price_per_gpu_hour = "0" }: Charge,
  currency: string,
) {
  const price = `${formatExactMoney(price_per_gpu_hour, currency)} per GPU-hour`;
  return level
    ? `${level.credit}% of ${price}, for outage beyond an objective of ${level.objective}%, with a cap of ${level.cap}%`
    : `Time billed at ${price} before a fault was known`;
}

interface Props {
  invoice: Tenant<"Invoice">;
  line: Tenant<"InvoiceLine">;
  number: number;
}

export function LineEvents({ invoice, line: { item, included }, number }: Props) {
  const path = { id: invoice.id, line: String(number) };
  async function load(query: { after?: string; limit: number }) {
    const page = await call(
      sharedApi.GET("/v1/invoices/{id}/lines/{line}/events", { params: { path, query } }),
    );
    return {
      ...page,
      items: page.items.map(({ id, data }) => ({ ...(data as unknown as Charge), id })),
    };
  }
  const lasts = item !== "fee" && item !== "promotion";
  const givesBack = item === "promotion" || item === "service_credit";
  const count = (header: string, field: "seconds" | "quantity" | "included") =>
    ({ header, kind: "number", cell: (row: Charge) => formatNumber(row[field] ?? 0) }) as const;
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
        { header: lasts ? "From (UTC)" : "Time (UTC)", cell: ({ from }) => formatUtcTime(from) },
        lasts && {
          header: "To (UTC)",
          cell: ({ rounds_up, to }) =>
            rounds_up ? `Rounds up a run of ${formatNumber(rounds_up)} s` : to && formatUtcTime(to),
        },
        item === "service_credit" && {
          header: "For",
          cell: (row) => describeCredit(row, invoice.currency),
        },
        item === "gpu" && count("Seconds", "seconds"),
        isMeter(item) && count(BASE_UNITS[item].name, "quantity"),
        isTokens(item) && count("Tokens", "quantity"),
        included > 0 && count("Included", "included"),
        {
          header: "Amount",
          kind: "number",
          cell: ({ amount }) =>
            formatExactMoney(givesBack ? negate(amount) : amount, invoice.currency),
        },
      ]}
    />
  );
}
