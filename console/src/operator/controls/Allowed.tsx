// Shows a control only to staff whose role lets them use it.
import type { ReactNode } from "react";
import { useCan, type Permission } from "../../accounts/session";

export function Allowed({ to, children }: { to: Permission; children: ReactNode }) {
  return useCan()(to) && children;
}
