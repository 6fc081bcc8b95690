// What was erased when one lease, volume or bucket was given back, and how.
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { call, sharedApi, type Tenant } from "../api/clients";
import { StateBadge } from "../display/badges";
import { DataTable, TwoLines } from "../display/DataTable";
import { OWNED_REFRESH_MS } from "../display/owned";
import { Panel } from "../display/Panel";
import { Loaded } from "../display/states";
import { formatExactTime } from "../format/time";

export type Receipt = Tenant<"WipeReceipt">;

const MEANINGS: Record<Receipt["result"], string> = {
  erased: "Everything was erased.",
  unconfirmed: "The node was lost before it could confirm the wipe.",
  failed: "Something is not erased yet. The wipe is tried again, and the capacity stays off sale.",
};

export function describeWipe({ result, at }: Receipt): string {
  return `${MEANINGS[result]} Recorded on ${formatExactTime(at)}.`;
}

export function Erasures({ receipt }: { receipt: Receipt }) {
  return (
    <DataTable
      label="Erasures"
      rows={receipt.erasures.map((erasure, index) => ({ ...erasure, index }))}
      rowKey={({ index }) => index}
      empty={{ title: "There was nothing to erase" }}
      columns={[
        { header: "What", cell: ({ thing }) => <TwoLines>{thing}</TwoLines> },
        { header: "How", cell: ({ method }) => method },
        { header: "Result", kind: "number", cell: ({ result }) => <StateBadge state={result} /> },
      ]}
    />
  );
}

/** Nothing, for what was never on a node. */
export function WipeReceipt({ subject, underWay }: { subject: string; underWay: boolean }) {
  const query = useQuery({
    queryKey: ["wipe-receipts", subject, underWay],
    queryFn: () => call(sharedApi.GET("/v1/wipe-receipts", { params: { query: { subject } } })),
    placeholderData: keepPreviousData,
    refetchInterval: underWay && OWNED_REFRESH_MS,
  });
  const receipt = query.data?.items.find((each) => each.subject === subject);
  if (!receipt && !query.error && !underWay) return null;
  return (
    <Panel
      flush
      title="Wipe receipt"
      description={
        receipt ? describeWipe(receipt) : underWay && "It appears here once the wipe is done."
      }
      actions={receipt && <StateBadge state={receipt.result} />}
    >
      <Loaded query={query}>{() => receipt && <Erasures receipt={receipt} />}</Loaded>
    </Panel>
  );
}
