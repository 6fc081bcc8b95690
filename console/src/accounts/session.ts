// Who is signed in, and what they may do. It is loaded before any screen is shown.
import { queryOptions, useSuspenseQuery } from "@tanstack/react-query";
import { cache, SESSION_KEY } from "../api/cache";
import { call, sharedApi, tenantApi, type Tenant } from "../api/clients";
import { setCsrfToken } from "../api/transport";

export type Session = Tenant<"Session">;
export type Permission = Session["permissions"][number];

/** What a screen shows belongs to this. When it changes, every screen starts afresh. */
export function identityOf(session: Session | undefined): string {
  return `${session?.user?.id} ${session?.organisation?.id}`;
}

function prepareFor(session: Session): Session {
  setCsrfToken(session.csrf_token ?? "");
  if (identityOf(session) !== identityOf(cache.getQueryData(SESSION_KEY))) {
    const kept: unknown[] = ["session", "storefront", "public"];
    cache.removeQueries({ predicate: ({ queryKey }) => !kept.includes(queryKey[0]) });
  }
  return session;
}

export const sessionQuery = queryOptions({
  queryKey: SESSION_KEY,
  queryFn: async ({ signal }) => prepareFor(await call(sharedApi.GET("/v1/session", { signal }))),
  staleTime: 10_000,
  // Approval, suspension and a change of role all show without a reload.
  refetchInterval: ({ state }) => (state.data?.user ? 30_000 : false),
});

/** Takes the session that a request answered with. */
export function adoptSession(session: Session) {
  void cache.cancelQueries({ queryKey: SESSION_KEY }, { revert: false, silent: true });
  cache.setQueryData(SESSION_KEY, prepareFor(session));
}

export async function signOut() {
  adoptSession(await call(sharedApi.DELETE("/v1/session")));
}

export async function switchOrganisation(organisation: string) {
  adoptSession(await call(tenantApi.PATCH("/v1/session", { body: { organisation } })));
}

export function useSession(): Session {
  return useSuspenseQuery(sessionQuery).data;
}

export function useCan(): (permission: Permission) => boolean {
  const { permissions } = useSession();
  return (permission) => permissions.includes(permission);
}
