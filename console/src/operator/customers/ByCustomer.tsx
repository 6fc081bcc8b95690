// A list of what customers own, which can be narrowed to one of them.
import type { ReactNode } from "react";
import { Panel } from "../../display/Panel";
import { useFilters } from "../../forms/filters";
import { CustomerFilter } from "./CustomerPicker";

export function ByCustomer({ table: Table }: { table: (props: { org?: string }) => ReactNode }) {
  const [{ org }, setFilters] = useFilters({ org: "" });
  return (
    <Panel flush filters={<CustomerFilter value={org} onChange={(org) => setFilters({ org })} />}>
      <Table org={org || undefined} />
    </Panel>
  );
}
