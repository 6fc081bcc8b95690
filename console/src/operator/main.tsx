// The operator console.
import { lazy } from "react";
import { Redirect, Route, Switch } from "wouter";
import { accountRoutes } from "../accounts/routes";
import { Needs, SignedIn } from "../accounts/SignedIn";
import { mount } from "../shell/mount";
import { NotFoundPage } from "../shell/NotFoundPage";
import { OperatorShell } from "./OperatorShell";
import { SCREENS } from "./screens";

const ReferencePage = lazy(() => import("../reference/ReferencePage"));

mount(
  <Switch>
    <Route path="/api-docs/:id?" component={ReferencePage} />
    {accountRoutes}
    <Route>
      <SignedIn>
        <OperatorShell>
          <Switch>
            <Route path="/">
              <Redirect to="/overview" replace />
            </Route>
            {SCREENS.map(({ path, needs, Screen }) => (
              <Route key={path} path={path}>
                <Needs permission={needs}>
                  <Screen />
                </Needs>
              </Route>
            ))}
            <Route>
              <NotFoundPage />
            </Route>
          </Switch>
        </OperatorShell>
      </SignedIn>
    </Route>
  </Switch>,
);
