// What the tables of networks and storage, which both consoles have, are given.
import type { ReactNode } from "react";
import { isOperatorConsole } from "../api/clients";
import type { Column } from "./DataTable";

export interface OwnedTableProps<Row> {
  /** For staff: one customer's, by name. */
  org?: string;
  actions?: ((row: Row) => ReactNode) | false;
}

/** Staff's lists stay still, since each of their reads is an entry in the audit log. */
export const OWNED_REFRESH_MS = isOperatorConsole ? undefined : 3000;

export function actionsColumn<Row>(cell: OwnedTableProps<Row>["actions"]): Column<Row> | false {
  return cell ? { header: "Actions", kind: "actions", cell } : false;
}
