// The operator console.
import { KeyRound, ScrollText, Users, Webhook } from "lucide-react";
import { lazy } from "react";
import { Route, Switch } from "wouter";
import { accountRoutes } from "../accounts/routes";
import { SignedIn } from "../accounts/SignedIn";
import { mount } from "../shell/mount";
import { NotFoundPage } from "../shell/NotFoundPage";
import { Shell, type NavGroup } from "../shell/Shell";

const ApiKeysPage = lazy(() => import("../keys/ApiKeysPage"));
const AuditPage = lazy(() => import("../audit/AuditPage"));
const MembersPage = lazy(() => import("../members/MembersPage"));
const ProfilePage = lazy(() => import("../accounts/ProfilePage"));
const WebhooksPage = lazy(() => import("../webhooks/WebhooksPage"));

const navigation: NavGroup[] = [
  {
    title: "Settings",
    items: [
      { label: "Staff", href: "/staff", icon: Users, needs: "administer_cloud" },
      { label: "API keys", href: "/api-keys", icon: KeyRound, needs: "administer_cloud" },
      { label: "Webhooks", href: "/webhooks", icon: Webhook, needs: "administer_cloud" },
      { label: "Audit log", href: "/audit", icon: ScrollText, needs: "administer_cloud" },
    ],
  },
];

mount(
  <Switch>
    {accountRoutes}
    <Route>
      <SignedIn>
        <Shell navigation={navigation}>
          <Switch>
            <Route path="/profile">
              <ProfilePage />
            </Route>
            <Route path="/staff">
              <MembersPage />
            </Route>
            <Route path="/api-keys">
              <ApiKeysPage />
            </Route>
            <Route path="/webhooks">
              <WebhooksPage />
            </Route>
            <Route path="/audit">
              <AuditPage />
            </Route>
            <Route>
              <NotFoundPage />
            </Route>
          </Switch>
        </Shell>
      </SignedIn>
    </Route>
  </Switch>,
);
