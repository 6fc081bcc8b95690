// A supplier, and the one request that changes it.
import { call, operatorApi, type Operator } from "../../api/clients";

export type Supplier = Operator<"Supplier">;

export function changeSupplier({ org }: Supplier, body: Partial<Operator<"SupplierChange">>) {
  return call(
    operatorApi.PATCH("/operator/v1/suppliers/{org}", { params: { path: { org } }, body }),
  );
}
