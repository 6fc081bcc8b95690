// The storefront and the tenant console.
import { lazy } from "react";
import { Route, Switch } from "wouter";
import { accountRoutes } from "../accounts/routes";
import { SignedIn } from "../accounts/SignedIn";
import { mount } from "../shell/mount";
import { InOrganisation } from "./organisation/InOrganisation";
import { StorefrontPage } from "./storefront/StorefrontPage";
import { TermsPage } from "./storefront/TermsPage";

const Console = lazy(() => import("./Console"));
const OpenPortPage = lazy(() => import("./leases/OpenPortPage"));
const ReferencePage = lazy(() => import("../reference/ReferencePage"));
const SignUpPage = lazy(() => import("./joining/SignUpPage"));
const VerifyPage = lazy(() => import("./joining/VerifyPage"));

mount(
  <Switch>
    <Route path="/" component={StorefrontPage} />
    <Route path="/terms" component={TermsPage} />
    <Route path="/sign-up" component={SignUpPage} />
    <Route path="/verify" component={VerifyPage} />
    <Route path="/api-docs/:id?" component={ReferencePage} />
    {accountRoutes}
    <Route>
      <SignedIn>
        <InOrganisation>
          <Switch>
            <Route path="/open-port" component={OpenPortPage} />
            <Route component={Console} />
          </Switch>
        </InOrganisation>
      </SignedIn>
    </Route>
  </Switch>,
);
