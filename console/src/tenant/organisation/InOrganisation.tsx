// Follows a link's `?org=`, so that someone in several organisations lands in the right one.
import { useEffect, type ReactNode } from "react";
import { useSearchParams } from "wouter";
import { switchOrganisation, useSession } from "../../accounts/session";
import { Loading } from "../../display/states";
import { useAction } from "../../forms/useAction";

export function InOrganisation({ children }: { children: ReactNode }) {
  const { organisation, organisations } = useSession();
  const [params, setParams] = useSearchParams();
  const { run } = useAction(switchOrganisation);
  const wanted = params.get("org");
  const elsewhere = wanted !== organisation?.id && organisations.some(({ id }) => id === wanted);

  useEffect(() => {
    if (!wanted) return;
    const forget = () =>
      setParams((all) => [...all].filter(([name]) => name !== "org"), { replace: true });
    if (elsewhere) run(wanted, { onError: forget });
    else forget();
  }, [wanted, elsewhere, run, setParams]);

  return elsewhere ? <Loading /> : children;
}
