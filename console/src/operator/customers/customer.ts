// A customer, and how the routes under it name it.
import type { Operator } from "../../api/clients";

export type Customer = Operator<"Organisation">;

export function pathOf(customer: Customer) {
  return { params: { path: { org: customer.id } } };
}
