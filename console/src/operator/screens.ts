// Every screen of the operator console: its path, who may open it, and its place in the navigation.
import {
  Activity,
  Box,
  BrainCircuit,
  CalendarRange,
  ChartArea,
  ChartColumn,
  ChartLine,
  Cpu,
  Disc3,
  FileUp,
  Landmark,
  Gauge,
  Grid3x3,
  Handshake,
  HardDrive,
  Building2,
  KeyRound,
  Layers,
  LayoutDashboard,
  LifeBuoy,
  ListChecks,
  Mail,
  Network,
  Palette,
  ReceiptText,
  ScrollText,
  Server,
  ServerCog,
  Ship,
  Tag,
  Timer,
  UserPlus,
  Users,
  Warehouse,
  Webhook,
  Wrench,
  type LucideIcon,
} from "lucide-react";
import { lazy, type ComponentType } from "react";
import type { Permission } from "../accounts/session";

type Load = () => Promise<{ default: ComponentType }>;

function screen(path: string, load: Load, label?: string, icon?: LucideIcon) {
  return { path, Screen: lazy(load), label, icon };
}

type Screen = ReturnType<typeof screen> & { needs?: Permission };

/** A screen that already names a permission keeps it. */
function needing(needs: Permission, screens: Screen[]) {
  return screens.map((screen) => ({ needs, ...screen }));
}

function section(title: string | undefined, needs: Permission, screens: Screen[]) {
  return { title, screens: needing(needs, screens) };
}

export const SECTIONS = [
  section(undefined, "read_cloud", [
    screen("/overview", () => import("./overview/OverviewPage"), "Overview", LayoutDashboard),
    screen("/map", () => import("./map/MapPage"), "Fleet map", Grid3x3),
    screen("/nodes", () => import("./nodes/NodesPage"), "Nodes", Server),
    screen("/nodes/:id", () => import("./nodes/NodePage")),
    screen("/metal", () => import("./metal/MetalPage"), "Metal", Cpu),
    screen("/metal/:id", () => import("./metal/MetalNodePage")),
    screen("/repairs", () => import("./repairs/RepairsPage"), "Repairs", Wrench),
    screen("/repairs/:id", () => import("./repairs/RepairPage")),
    screen("/leases", () => import("./leases/LeasesPage"), "Leases", Box),
    screen("/leases/:id", () => import("./leases/LeasePage")),
    screen("/storage", () => import("./storage/StoragePage"), "Storage", HardDrive),
    screen("/networks", () => import("./networks/NetworksPage"), "Networks", Network),
    screen("/clusters", () => import("./clusters/ClustersPage"), "Clusters", Ship),
    screen("/schedule", () => import("./schedule/SchedulePage"), "Schedule", CalendarRange),
    screen("/capacity", () => import("./capacity/CapacityPage"), "Capacity", ChartArea),
    screen("/operations", () => import("./operations/OperationsPage"), "Operations", Activity),
    screen("/servers", () => import("./servers/ServersPage"), "Servers", ServerCog),
    screen("/checklist", () => import("./checklist/ChecklistPage"), "Checklist", ListChecks),
    screen("/profile", () => import("../accounts/ProfilePage")),
  ]),
  section("Sales", "read_cloud", [
    screen("/offers", () => import("./offers/OffersPage"), "Offers", Tag),
    screen("/templates", () => import("./templates/TemplatesPage"), "Templates", Layers),
    screen("/images", () => import("../images/ImagesPage"), "Images", Disc3),
    screen("/models", () => import("./models/ModelsPage"), "Models", BrainCircuit),
    screen("/models/:id", () => import("./models/ModelPage")),
    screen("/customers", () => import("./customers/CustomersPage"), "Customers", Building2),
    screen("/customers/:id", () => import("./customers/CustomerPage")),
  ]),
  section("Marketplace", "read_cloud", [
    screen("/suppliers", () => import("./suppliers/SuppliersPage"), "Suppliers", Warehouse),
    screen("/suppliers/:id", () => import("./suppliers/SupplierPage")),
    screen("/payouts/:id", () => import("./suppliers/PayoutPage")),
    screen("/federation", () => import("./federation/FederationPage"), "Federation", Handshake),
    ...needing("manage_money", [
      screen("/market", () => import("./analytics/MarketPage"), "Market", ChartColumn),
    ]),
  ]),
  section("Finance", "read_cloud", [
    screen("/billing", () => import("./billing/BillingPage"), "Billing", Landmark),
    screen("/invoices", () => import("./invoices/InvoicesPage"), "Invoices", ReceiptText),
    screen("/invoices/:id", () => import("./invoices/StaffInvoicePage")),
    ...needing("manage_money", [
      screen("/economics", () => import("./economics/EconomicsPage"), "Economics", ChartLine),
      screen("/imports", () => import("./imports/ImportsPage"), "Imports", FileUp),
    ]),
  ]),
  section("Support", "read_cloud", [
    screen("/tickets", () => import("./support/TicketsPage"), "Tickets", LifeBuoy),
    screen("/tickets/:id", () => import("./support/TicketPage")),
    screen("/support-tiers", () => import("./support/TiersPage"), "Support tiers", Gauge),
    screen("/support-time", () => import("./support/TimePage"), "Time spent", Timer),
  ]),
  section("Settings", "administer_cloud", [
    screen("/brand", () => import("./settings/BrandPage"), "Brand", Palette),
    screen("/sign-ups", () => import("./settings/SignUpsPage"), "Sign-ups", UserPlus),
    screen("/mail", () => import("./settings/MailPage"), "Mail", Mail),
    screen("/staff", () => import("./settings/StaffPage"), "Staff", Users),
    screen("/api-keys", () => import("../keys/ApiKeysPage"), "API keys", KeyRound),
    screen("/webhooks", () => import("../webhooks/WebhooksPage"), "Webhooks", Webhook),
    screen("/audit", () => import("../audit/AuditPage"), "Audit log", ScrollText),
  ]),
];

export const SCREENS = SECTIONS.flatMap(({ screens }) => screens);
