// The checks that a lease's GPUs passed each time, before its meter opened.
import { NativeSelect } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { call, sharedApi, type Tenant } from "../api/clients";
import { Simulated } from "../display/badges";
import { Panel } from "../display/Panel";
import { Loaded } from "../display/states";
import { formatExactTime } from "../format/time";
import { GpuTests } from "./GpuTests";
import type { Lease } from "./lease";

const keyOf = ({ lease, run }: Tenant<"HandOver">) => `${lease}/${run}`;

/** Nothing, before the first hand-over. */
export function Receipts({ lease }: { lease: Lease }) {
  const [chosen, choose] = useState("");
  const query = useQuery({
    queryKey: ["receipts", lease.id, lease.revision],
    queryFn: () =>
      call(sharedApi.GET("/v1/leases/{id}/receipts", { params: { path: { id: lease.id } } })),
    placeholderData: keepPreviousData,
  });
  const receipts = query.data?.items ?? [];
  const shown = receipts.find((receipt) => keyOf(receipt) === chosen) ?? receipts[0];
  if (!shown && !query.error) return null;

  function nameOf(receipt: Tenant<"HandOver">): string {
    const member = lease.members.find(({ id }) => id === receipt.lease);
    return `Start ${receipt.run}${member ? ` of ${member.name}` : ""}`;
  }

  return (
    <Panel
      flush
      title="Hand-over receipt"
      description={
        shown &&
        `Checked on ${formatExactTime(shown.at)}, before the meter opened. Driver ${shown.driver}.`
      }
      actions={
        shown && (
          <>
            {shown.simulated && <Simulated />}
            {receipts.length > 1 && (
              <NativeSelect
                aria-label="Hand-over"
                size="xs"
                data={receipts.map((each) => ({ value: keyOf(each), label: nameOf(each) }))}
                value={keyOf(shown)}
                onChange={({ target }) => choose(target.value)}
              />
            )}
          </>
        )
      }
    >
      <Loaded query={query}>{() => <GpuTests tests={shown?.gpus ?? []} />}</Loaded>
    </Panel>
  );
}
