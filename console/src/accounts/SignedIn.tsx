// Gates for screens. They spare people a refusal; it is the server that enforces access.
import { Lock } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { Redirect } from "wouter";
import { Panel } from "../display/Panel";
import { Empty } from "../display/states";
import { Page } from "../shell/Page";
import { signInPath } from "./destinations";
import { identityOf, useCan, useSession, type Permission } from "./session";

export function SignedIn({ children }: { children: ReactNode }) {
  const session = useSession();
  if (!session.user) return <Redirect to={signInPath()} replace />;
  return <Fragment key={identityOf(session)}>{children}</Fragment>;
}

export function Needs({ permission, children }: { permission: Permission; children: ReactNode }) {
  if (useCan()(permission)) return children;
  return (
    <Page title="No access">
      <Panel>
        <Empty
          icon={Lock}
          title="Your role does not allow this"
          text="Ask an admin if you need it."
        />
      </Panel>
    </Page>
  );
}
