// The roles that can be given, in the words that people choose them by.
import type { Tenant } from "../api/clients";

export type Access = Tenant<"Access">;
export type Role = NonNullable<Access["role"]>;

export interface RoleChoice {
  role: Role;
  description: string;
}

export const TENANT_ROLES: RoleChoice[] = [
  { role: "owner", description: "Everything, including making and removing owners." },
  { role: "admin", description: "Leases, billing, members, keys and settings." },
  { role: "member", description: "Launches and uses leases, and opens tickets." },
  { role: "billing", description: "Pays, sets budgets, reads invoices and opens tickets." },
  { role: "viewer", description: "Sees leases and usage, and changes nothing." },
];

export const STAFF_ROLES: RoleChoice[] = [
  { role: "admin", description: "Everything: nodes, brand, staff and settings." },
  { role: "support", description: "Tickets, leases, approvals, quotas and suspension." },
  { role: "finance", description: "Offers, prices, credit and invoices." },
];
