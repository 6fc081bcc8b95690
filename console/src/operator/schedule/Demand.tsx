// What was ordered, what could not be served, and why.
import { useQuery } from "@tanstack/react-query";
import { ShoppingCart } from "lucide-react";
import { call, operatorApi, type Operator } from "../../api/clients";
import { DataTable, TwoLines, type Column } from "../../display/DataTable";
import { Panel, Stat, Stats } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { formatGpus, formatNumber, formatPercent, humanise, plural } from "../../format/quantity";
import { formatDuration } from "../../format/time";
import { usePeriod } from "../controls/period";
import { counted } from "./columns";

type Line = Operator<"DemandLine">;

const CONSTRAINTS: Record<string, string> = {
  model: "No such GPUs",
  region: "None in the region",
  equipment: "Nodes not equipped",
  cuda: "CUDA too old",
  size: "Nodes too small",
  nodes: "Too few nodes",
  topology: "Nodes too far apart",
  off_sale: "Nodes off sale",
  gpus: "GPUs in use",
  reservations: "Reservations",
  headroom: "Headroom",
  tenancy: "One tenant to a host",
  maintenance: "Maintenance",
  queue: "Earlier orders",
  disk: "No disk",
  ports: "No ports",
  spread: "Free GPUs too scattered",
} satisfies Record<Operator<"Shortage">["constraint"], string>;

const unmetOf = ({ refused, gave_up }: Line) => refused + gave_up;

const COLUMNS: Column<Line>[] = [
  {
    header: "Order",
    cell: ({ offer, gpus, nodes }) => (
      <TwoLines under={nodes > 1 && `On each of ${nodes} nodes`}>
        {formatGpus(gpus)} × {offer}
      </TwoLines>
    ),
  },
  counted("Orders", "orders"),
  counted("Placed", "placed"),
  counted("Waiting", "waiting"),
  counted("Refused", "refused"),
  counted("Gave up", "gave_up"),
  counted("Customers unserved", "unmet_customers"),
  {
    header: "Stopped by",
    cell: ({ constraints }) => {
      const causes = Object.entries(constraints).sort(([, a], [, b]) => b - a);
      if (causes.length === 0) return "–";
      return causes.map(([cause, count]) => (
        <div key={cause}>
          {CONSTRAINTS[cause] ?? humanise(cause)}: {formatNumber(count)}
        </div>
      ));
    },
  },
  {
    header: "Median time to fulfil",
    kind: "number",
    cell: ({ median_fulfilment_s: median, p95_fulfilment_s: slow }) =>
      median === null ? (
        "–"
      ) : (
        <TwoLines under={`95% in ${formatDuration(slow ?? median)}`}>
          {formatDuration(median)}
        </TwoLines>
      ),
  },
];

function Totals({ lines }: { lines: Line[] }) {
  const total = (of: (line: Line) => number) => lines.reduce((sum, line) => sum + of(line), 0);
  const [orders, unmet] = [total((line) => line.orders), total(unmetOf)];
  return (
    <Stats>
      <Stat
        label="Orders"
        value={formatNumber(orders)}
        note={`${formatNumber(total((line) => line.placed))} placed`}
      />
      <Stat
        label="Queued"
        value={formatNumber(total((line) => line.queued))}
        note={`${formatNumber(total((line) => line.waiting))} still waiting`}
      />
      <Stat
        label="Unmet"
        value={formatNumber(unmet)}
        note={`${formatPercent(unmet / Math.max(1, orders))} of orders`}
      />
      <Stat
        label="GPUs not sold"
        value={formatGpus(total((line) => unmetOf(line) * line.gpus * line.nodes))}
        note={`In ${plural(unmet, "unmet order")}`}
      />
    </Stats>
  );
}

export function Demand() {
  const { span, picker } = usePeriod("Last 30 days");
  const demand = useQuery({
    queryKey: ["demand", span],
    queryFn: () => call(operatorApi.GET("/operator/v1/demand", { params: { query: span } })),
  });
  return (
    <>
      {demand.data && <Totals lines={demand.data.lines} />}
      <Panel
        flush
        title="Demand"
        description="An order is unmet if it was refused for want of room, or left the queue unserved. A refusal repeated within ten minutes counts once."
        filters={picker}
      >
        <Loaded query={demand}>
          {({ lines }) => (
            <DataTable
              label="Demand"
              rows={[...lines].sort((a, b) => unmetOf(b) - unmetOf(a) || b.orders - a.orders)}
              rowsAtATime={50}
              rowKey={({ offer, gpus, nodes }) => `${offer} ${gpus} ${nodes}`}
              empty={{ icon: ShoppingCart, title: "No orders in this period" }}
              columns={COLUMNS}
            />
          )}
        </Loaded>
      </Panel>
    </>
  );
}
