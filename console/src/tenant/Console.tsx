// The screens of someone who is signed in, and the permission that each needs.
import {
  Boxes,
  BrainCircuit,
  CalendarDays,
  ChartColumn,
  Disc3,
  FileStack,
  FolderKanban,
  Gauge,
  HandCoins,
  HardDrive,
  KeyRound,
  KeySquare,
  LayoutDashboard,
  LifeBuoy,
  MessagesSquare,
  Network,
  ReceiptText,
  Rocket,
  ScrollText,
  ServerCog,
  Ship,
  Store,
  Users,
  Wallet,
  Webhook,
} from "lucide-react";
import { lazy, type ComponentType } from "react";
import { Route, Switch, useRoute } from "wouter";
import { useSession, type Permission } from "../accounts/session";
import { Needs } from "../accounts/SignedIn";
import { NotFoundPage } from "../shell/NotFoundPage";
import { Shell, type NavGroup } from "../shell/Shell";
import { BalanceLink } from "./billing/BalanceLink";
import { CreditBanner } from "./billing/CreditBanner";
import { OrganisationMenu } from "./organisation/OrganisationMenu";
import { StandingBanner } from "./organisation/StandingBanner";

const NewOrganisationPage = lazy(() => import("./joining/NewOrganisationPage"));
const ProfilePage = lazy(() => import("../accounts/ProfilePage"));

const SCREENS: Record<string, [Permission, ComponentType]> = {
  "/overview": ["read_account", lazy(() => import("./OverviewPage"))],
  "/launch": ["run_leases", lazy(() => import("./launch/LaunchPage"))],
  "/market": ["read_leases", lazy(() => import("./market/MarketPage"))],
  "/market/rent": ["run_leases", lazy(() => import("./market/RentPage"))],
  "/leases": ["read_leases", lazy(() => import("./leases/LeasesPage"))],
  "/leases/:id": ["read_leases", lazy(() => import("./leases/LeasePage"))],
  "/clusters": ["read_leases", lazy(() => import("./clusters/ClustersPage"))],
  "/clusters/:id": ["read_leases", lazy(() => import("./clusters/ClusterPage"))],
  "/calendar": ["read_leases", lazy(() => import("./CalendarPage"))],
  "/storage": ["read_leases", lazy(() => import("./storage/StoragePage"))],
  "/volumes/:id": ["read_leases", lazy(() => import("./storage/VolumePage"))],
  "/images": ["read_leases", lazy(() => import("../images/ImagesPage"))],
  "/networks": ["read_leases", lazy(() => import("./networks/NetworksPage"))],
  "/ssh-keys": ["read_leases", lazy(() => import("./SshKeysPage"))],
  "/models": ["read_account", lazy(() => import("./models/ModelsPage"))],
  "/playground": ["run_leases", lazy(() => import("./playground/PlaygroundPage"))],
  "/batches": ["read_leases", lazy(() => import("./batches/BatchesPage"))],
  "/batches/:id": ["read_leases", lazy(() => import("./batches/BatchPage"))],
  "/endpoints": ["read_leases", lazy(() => import("./endpoints/EndpointsPage"))],
  "/endpoints/:id": ["read_leases", lazy(() => import("./endpoints/EndpointPage"))],
  "/token-usage": ["read_account", lazy(() => import("./tokens/TokenUsagePage"))],
  "/billing": ["read_invoices", lazy(() => import("./billing/BillingPage"))],
  "/usage": ["read_account", lazy(() => import("./billing/UsagePage"))],
  "/invoices": ["read_invoices", lazy(() => import("./billing/InvoicesPage"))],
  "/invoices/:id": ["read_invoices", lazy(() => import("./billing/InvoicePage"))],
  "/supplier": ["read_invoices", lazy(() => import("./supplier/SupplierPage"))],
  "/supplier/nodes/:id": ["read_invoices", lazy(() => import("./supplier/NodePage"))],
  "/supplier/payouts/:id": ["read_invoices", lazy(() => import("./supplier/PayoutPage"))],
  "/tickets": ["use_support", lazy(() => import("./tickets/TicketsPage"))],
  "/tickets/:id": ["use_support", lazy(() => import("./tickets/TicketPage"))],
  "/members": ["read_account", lazy(() => import("../members/MembersPage"))],
  "/projects": ["read_account", lazy(() => import("./organisation/ProjectsPage"))],
  "/api-keys": ["administer", lazy(() => import("../keys/ApiKeysPage"))],
  "/webhooks": ["administer", lazy(() => import("../webhooks/WebhooksPage"))],
  "/audit": ["administer", lazy(() => import("../audit/AuditPage"))],
};

const GROUPS: NavGroup[] = [
  {
    items: [
      { label: "Overview", href: "/overview", icon: LayoutDashboard },
      { label: "Launch", href: "/launch", icon: Rocket },
      { label: "Market", href: "/market", icon: Store },
      { label: "Leases", href: "/leases", icon: Boxes },
      { label: "Clusters", href: "/clusters", icon: Ship },
      { label: "Calendar", href: "/calendar", icon: CalendarDays },
      { label: "Storage", href: "/storage", icon: HardDrive },
      { label: "Images", href: "/images", icon: Disc3 },
      { label: "Networks", href: "/networks", icon: Network },
      { label: "SSH keys", href: "/ssh-keys", icon: KeySquare },
      { label: "Tickets", href: "/tickets", icon: LifeBuoy },
    ],
  },
  {
    title: "Inference",
    items: [
      { label: "Models", href: "/models", icon: BrainCircuit },
      { label: "Playground", href: "/playground", icon: MessagesSquare },
      { label: "Batches", href: "/batches", icon: FileStack },
      { label: "Dedicated endpoints", href: "/endpoints", icon: ServerCog },
      { label: "Token usage", href: "/token-usage", icon: Gauge },
    ],
  },
  {
    title: "Money",
    items: [
      { label: "Billing", href: "/billing", icon: Wallet },
      { label: "Usage", href: "/usage", icon: ChartColumn },
      { label: "Invoices", href: "/invoices", icon: ReceiptText },
      { label: "Supplier", href: "/supplier", icon: HandCoins },
    ],
  },
  {
    title: "Organisation",
    items: [
      { label: "Members", href: "/members", icon: Users },
      { label: "Projects and quotas", href: "/projects", icon: FolderKanban },
      { label: "API keys", href: "/api-keys", icon: KeyRound },
      { label: "Webhooks", href: "/webhooks", icon: Webhook },
      { label: "Audit log", href: "/audit", icon: ScrollText },
    ],
  },
];

const NAVIGATION = GROUPS.map((group) => ({
  ...group,
  items: group.items.map((item) => ({ ...item, needs: SCREENS[item.href]?.[0] })),
}));

export default function Console() {
  const { organisation } = useSession();
  const [atProfile] = useRoute("/profile");
  if (!organisation && !atProfile) return <NewOrganisationPage />;
  return (
    <Shell
      navigation={NAVIGATION}
      context={<OrganisationMenu />}
      status={organisation && <BalanceLink />}
      banner={
        <>
          <StandingBanner />
          {organisation && <CreditBanner />}
        </>
      }
    >
      <Switch>
        <Route path="/profile" component={ProfilePage} />
        {Object.entries(SCREENS).map(([path, [permission, Screen]]) => (
          <Route key={path} path={path}>
            <Needs permission={permission}>
              <Screen />
            </Needs>
          </Route>
        ))}
        <Route component={NotFoundPage} />
      </Switch>
    </Shell>
  );
}
