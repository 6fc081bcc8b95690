// Typed clients for the two listeners.
import createClient from "openapi-fetch";
import type * as operator from "./generated/operator";
import type * as tenant from "./generated/tenant";
import { problemFrom } from "./problem";
import type { Paged, Reply } from "./replies";
import { send } from "./transport";

export type { Paged, Reply };

type TenantSchemas = tenant.components["schemas"];
type OperatorSchemas = operator.components["schemas"];
export type Tenant<Name extends keyof TenantSchemas> = Reply<TenantSchemas[Name]>;
export type Operator<Name extends keyof OperatorSchemas> = Reply<OperatorSchemas[Name]>;

type SharedPaths = {
  [
    P in keyof tenant.paths as `/operator${P}` extends keyof operator.paths ? P : never
  ]: tenant.paths[P];
};

export const isOperatorConsole = document.documentElement.dataset.console === "operator";

/** What goes before `/v1` on the listener that served this page. */
export const apiRoot = isOperatorConsole ? "/operator" : "";

export const tenantApi = createClient<tenant.paths>({ fetch: send });
export const operatorApi = createClient<operator.paths>({ fetch: send });

/** The routes that both listeners have, named by their tenant paths. */
export const sharedApi = createClient<SharedPaths>({ baseUrl: apiRoot, fetch: send });

/** Gives a request's reply, or throws its `Problem`. */
export async function call<T>(
  request: Promise<{ data?: T; error?: unknown; response: Response }>,
): Promise<Reply<NonNullable<T>>> {
  const { data, error, response } = await request;
  if (!response.ok) throw problemFrom(response.status, error);
  return data as Reply<NonNullable<T>>;
}

/** Reads a short list to its end, as for a menu. Long lists belong in a `PagedTable`. */
export async function everyPage<Item>(
  load: (query: { after?: string; limit: number }) => Promise<Paged<Item>>,
): Promise<Item[]> {
  const items: Item[] = [];
  let after: string | undefined;
  do {
    const page = await load({ after, limit: 1000 });
    items.push(...page.items);
    after = page.next ?? undefined;
  } while (after);
  return items;
}
