// The members of a lease of several nodes.
import { sentence } from "../api/problem";
import { Mono } from "../display/Copy";
import { DataTable, TwoLines } from "../display/DataTable";
import { Panel } from "../display/Panel";
import { TextLink } from "../display/TextLink";
import type { Lease } from "./lease";
import { LeaseBadge } from "./LeaseBadge";

/** Nothing, for a lease of one node. */
export function Members({ lease }: { lease: Lease }) {
  if (lease.members.length === 0) return null;
  const leafOf = ({ topology }: Lease["members"][number]) => topology?.location.switches.at(-1);
  return (
    <Panel
      flush
      title="Members"
      description="One pod on each node, with a page of its own. They stop and end together."
    >
      <DataTable
        label="Members"
        rows={lease.members}
        rowsAtATime={16}
        rowKey={({ id }) => id}
        empty={{ title: "No members" }}
        columns={[
          {
            header: "Member",
            cell({ id, name, failure, progress }) {
              const news = failure?.detail ?? progress;
              return (
                <TwoLines under={news ? sentence(news) : id === lease.id && "This page"}>
                  {id === lease.id ? name : <TextLink href={`/leases/${id}`}>{name}</TextLink>}
                </TwoLines>
              );
            },
          },
          { header: "Rank", cell: ({ rank }) => rank },
          { header: "State", cell: (member) => <LeaseBadge lease={member} /> },
          {
            header: "Private IP",
            cell: ({ private_ip }) => private_ip && <Mono>{private_ip}</Mono>,
          },
          lease.members.some(leafOf) && { header: "Leaf switch", cell: leafOf },
        ]}
      />
    </Panel>
  );
}
