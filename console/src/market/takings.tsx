// The columns that split a charge between the operator and the supplier.
import type { Tenant } from "../api/clients";
import type { Column } from "../display/DataTable";

type Taking = Pick<Tenant<"Earning">, "gross" | "fee" | "earned" | "take_rate">;

export function takingColumns(money: (amount: string) => string): Column<Taking>[] {
  return [
    { header: "Charged", kind: "number", cell: ({ gross }) => money(gross) },
    {
      header: "Fee",
      kind: "number",
      cell: ({ fee, take_rate }) => `${money(fee)} (${take_rate}%)`,
    },
    { header: "Earned", kind: "number", cell: ({ earned }) => <b>{money(earned)}</b> },
  ];
}
