// The npm package sublet-client.
import type * as operator from "../src/api/generated/operator.js";
import type * as tenant from "../src/api/generated/tenant.js";
import type { Reply } from "../src/api/replies.js";
import { connect, type Client, type ClientOptions } from "./connect.js";

export type { ClientOptions };
export { everyItem } from "./paging.js";
export { ProblemError, type Problem } from "./problem.js";

export type TenantClient = Client<tenant.paths>;
export type OperatorClient = Client<operator.paths>;

/** The records of each API by name, as a request may give them. */
export type TenantSchemas = tenant.components["schemas"];
export type OperatorSchemas = operator.components["schemas"];

/** A record as a reply has it, such as `Tenant<"Lease">`. */
export type Tenant<Name extends keyof TenantSchemas> = Reply<TenantSchemas[Name]>;
export type Operator<Name extends keyof OperatorSchemas> = Reply<OperatorSchemas[Name]>;

export function tenantClient(options: ClientOptions): TenantClient {
  return connect(options);
}

export function operatorClient(options: ClientOptions): OperatorClient {
  return connect(options);
}
