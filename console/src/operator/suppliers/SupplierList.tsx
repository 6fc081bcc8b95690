// The list of suppliers. Those who await approval come first.
import { NativeSelect } from "@mantine/core";
import { SearchX, Warehouse } from "lucide-react";
import { useCan } from "../../accounts/session";
import { useStorefront } from "../../brand/storefront";
import { DataTable, TwoLines } from "../../display/DataTable";
import { actionsColumn } from "../../display/owned";
import { Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { formatMoney } from "../../format/money";
import { formatNumber } from "../../format/quantity";
import { ROW_BUTTON } from "../../forms/DialogButton";
import { SearchFilter, useFilters } from "../../forms/filters";
import { SupplierLink } from "../links";
import { useSuppliers } from "../queries";
import { Approve, STATE_NAMES, SupplierBadge } from "./Standing";
import type { Supplier } from "./supplier";

const isPending = ({ state }: Supplier) => state === "pending";

export function SupplierList() {
  const { currency } = useStorefront();
  const mayApprove = useCan()("manage_money");
  const [{ search, state }, setFilters] = useFilters({ search: "", state: "" });
  const matches = (supplier: Supplier) =>
    (!state || supplier.state === state) &&
    `${supplier.name} ${supplier.org}`.toLowerCase().includes(search.toLowerCase());
  const money = (amount: string) => formatMoney(amount, currency);
  return (
    <Panel
      flush
      filters={
        <>
          <SearchFilter
            label="Search suppliers"
            placeholder="Name or id"
            value={search}
            onChange={(search) => setFilters({ search })}
          />
          <NativeSelect
            aria-label="State"
            data={[
              { value: "", label: "Any state" },
              ...Object.entries(STATE_NAMES).map(([value, label]) => ({ value, label })),
            ]}
            value={state}
            onChange={(event) => setFilters({ state: event.target.value })}
          />
        </>
      }
    >
      <Loaded query={useSuppliers()} rows={4}>
        {(suppliers) => (
          <DataTable<Supplier>
            label="Suppliers"
            rows={suppliers
              .filter(matches)
              .sort((a, b) => Number(isPending(b)) - Number(isPending(a)))}
            rowsAtATime={50}
            rowKey={({ org }) => org}
            empty={
              suppliers.length > 0
                ? { icon: SearchX, title: "No suppliers match" }
                : {
                    icon: Warehouse,
                    title: "No suppliers yet",
                    text: "A customer applies from its own console, and appears here for approval.",
                  }
            }
            columns={[
              {
                header: "Supplier",
                cell: ({ org, name }) => (
                  <TwoLines>
                    <SupplierLink id={org} name={name} />
                  </TwoLines>
                ),
              },
              { header: "State", cell: (supplier) => <SupplierBadge supplier={supplier} /> },
              { header: "Nodes", kind: "number", cell: ({ nodes }) => formatNumber(nodes) },
              { header: "Take rate", kind: "number", cell: ({ take_rate }) => `${take_rate}%` },
              { header: "Held", kind: "number", cell: ({ held }) => money(held) },
              { header: "Payable", kind: "number", cell: ({ payable }) => money(payable) },
              { header: "Paid out", kind: "number", cell: ({ paid }) => money(paid) },
              actionsColumn(
                mayApprove &&
                  ((supplier: Supplier) =>
                    isPending(supplier) && <Approve {...ROW_BUTTON} supplier={supplier} />),
              ),
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}
