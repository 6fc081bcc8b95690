// Who had each of a node's GPUs over a period.
import { Alert, NativeSelect } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChartBarStacked, TriangleAlert } from "lucide-react";
import { call, operatorApi, type Operator } from "../../api/clients";
import { Panel } from "../../display/Panel";
import { Empty, Loaded } from "../../display/states";
import { formatBytes, formatPercent } from "../../format/quantity";
import { formatTime } from "../../format/time";
import { useFilters } from "../../forms/filters";
import { isShare } from "../../leases/isolation";
import { LIVE_MS } from "../queries";
import classes from "./Attribution.module.css";
import { CardRow } from "./CardRow";
import { ALL_KINDS, KINDS, unattributedBytes, type Card } from "./parts";

type Node = Operator<"Node">;

const HOUR_MS = 3_600_000;
const MOST_UNATTRIBUTED = 0.05;

// The server keeps whole hours, so the shortest period is the one that is under way.
const PERIODS = [
  { value: "0", label: "This hour" },
  { value: "24", label: "Last day" },
  { value: "168", label: "Last 7 days" },
  { value: "720", label: "Last 30 days" },
];
const USUAL = { hours: "24" };

/** On a shared card, memory that no lease accounts for comes out of the shares'. */
function Warning({ node, cards }: { node: Node; cards: Card[] }) {
  const crowded = cards.filter(
    (card) =>
      node.gpus.some((gpu) => gpu.facts.uuid === card.uuid && isShare(gpu.isolation)) &&
      unattributedBytes(card) > MOST_UNATTRIBUTED * card.bytes,
  );
  if (crowded.length === 0) return null;
  return (
    <Alert
      role="status"
      color="yellow"
      m="md"
      mb={0}
      icon={<TriangleAlert size={18} />}
      title="A shared GPU has memory that no lease accounts for"
    >
      {crowded.map((card) => (
        <div key={card.uuid}>
          GPU {card.index} has {formatBytes(unattributedBytes(card))} unattributed now, which is{" "}
          {formatPercent(unattributedBytes(card) / card.bytes)} of it.
        </div>
      ))}
      Shares may not get the memory that they pay for. Look for the process with nvidia-smi on the
      node.
    </Alert>
  );
}

export function Attribution({ node }: { node: Node }) {
  const [filters, setFilters] = useFilters(USUAL);
  const { hours } = PERIODS.some(({ value }) => value === filters.hours) ? filters : USUAL;
  const query = useQuery({
    queryKey: ["attribution", node.id, hours],
    queryFn() {
      // Both ends are given, since the server's clock may be behind the browser's.
      const to = new Date();
      const from = new Date(to.getTime() - Number(hours) * HOUR_MS);
      return call(
        operatorApi.GET("/operator/v1/nodes/{id}/attribution", {
          params: {
            path: { id: node.id },
            query: { from: from.toISOString(), to: to.toISOString() },
          },
        }),
      );
    },
    placeholderData: keepPreviousData,
    refetchInterval: (Number(hours) > 24 ? 12 : 1) * LIVE_MS,
  });
  return (
    <Panel
      title="Attribution"
      description={`Who had each GPU’s memory${query.data ? `, since ${formatTime(query.data.from)}` : ""}. Each bar is one whole card.`}
      flush
      actions={
        <NativeSelect
          aria-label="Period of the attribution"
          size="xs"
          data={PERIODS}
          value={hours}
          onChange={({ target }) => setFilters({ hours: target.value })}
        />
      }
    >
      <Loaded query={query} rows={5}>
        {({ gpus }) =>
          gpus.length > 0 ? (
            <>
              <Warning node={node} cards={gpus} />
              <ul className={classes.legend} aria-hidden>
                {ALL_KINDS.map((kind) => (
                  <li key={kind}>
                    <span className={classes.part} data-kind={kind} /> {KINDS[kind]}
                  </li>
                ))}
              </ul>
              <ul className={classes.cards} aria-label="Attribution by GPU">
                {gpus.map((card) => (
                  <CardRow key={card.uuid} card={card} />
                ))}
              </ul>
            </>
          ) : (
            <Empty
              icon={ChartBarStacked}
              title="No readings in this period"
              text="Each GPU is read whenever the node reports."
            />
          )
        }
      </Loaded>
    </Panel>
  );
}
