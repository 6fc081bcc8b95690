// Every operator screen: with data, empty, and when the server fails.
import type { Page } from "@playwright/test";
import type { Demo } from "./support/cloud";
import { expect, test } from "./support/fixtures";
import { expectErrorState, expectPresentable } from "./support/looks";
import { signInCustomer, signInStaff } from "./support/people";

// What each list says on an empty install. Null for one that is never empty.
const LISTS = {
  overview: "Open your cloud",
  map: "No nodes yet",
  nodes: "No nodes yet",
  metal: "No server is enrolled",
  repairs: "No open repairs",
  leases: "No live leases",
  storage: "No volumes",
  networks: "No address pools",
  clusters: "No clusters",
  schedule: "Nothing is planned in this period",
  capacity: "No GPUs in this period",
  operations: "No outages in this period",
  servers: null,
  checklist: "things to do",
  offers: "Nothing is on sale yet",
  templates: null,
  images: "No images",
  customers: "No customers yet",
  suppliers: "No suppliers yet",
  federation: "No partners",
  market: null,
  billing: "Nothing is owed",
  invoices: "No invoices yet",
  economics: "There is no fleet to measure yet.",
  tickets: "No unresolved tickets",
  "support-tiers": null,
  "support-time": "No time was logged",
  "sign-ups": null,
  mail: null,
  staff: null,
  "api-keys": null,
  webhooks: "No webhooks",
  audit: null,
};

// Tabs that show something which no list above does.
const TABS = {
  metal: ["Baselines"],
  schedule: ["Queue", "Pools", "Maintenance", "Demand"],
  capacity: ["Reconciliation", "Inventory"],
  federation: ["Sources"],
  billing: ["Payments", "Credit notes", "Closes and exports", "Seller and tax"],
  // The customer's Billing tab is checked with its data, among the billing tests.
  customer: ["Usage", "Members"],
};

const DIALOGS = {
  offers: "New offer",
  templates: "New template",
  "support-tiers": "New tier",
  nodes: "Add node",
  metal: "Enrol a server",
  images: "Add image",
  invoices: "Issue invoice",
};

/** Makes a customer with a running lease, an invoice and a ticket, and gives each screen's path. */
async function screensWithData(demo: Demo, customer: Page) {
  const { org, api } = await signInCustomer(customer, demo, { credit: "250" });
  const lease = await api("POST", "leases", {
    offer: "h100",
    gpus: 2,
    name: "fine-tune",
    image: demo.image,
    without_ssh_key: true,
  });
  await expect
    .poll(async () => (await api("GET", `leases/${lease.id}`)).billed_seconds)
    .toBeGreaterThan(0);
  const invoice = await demo.operator("POST", "invoices", { org });
  const { ticket } = await api("POST", "tickets", {
    subject: "Training is slow",
    text: "It was twice as fast yesterday.",
    lease: lease.id,
  });
  await demo.operator("POST", `tickets/${ticket.id}/time`, { minutes: 20 });
  await demo.operator("POST", `organisations/${org}/payments`, { amount: "50", reference: "TX-1" });
  await demo.operator("POST", "reconciliations", {});
  const screens = {
    ...Object.fromEntries(Object.keys(LISTS).map((list) => [list, list])),
    node: `nodes/${lease.node}`,
    lease: `leases/${lease.id}`,
    customer: `customers/${org}`,
    invoice: `invoices/${invoice.id}`,
    ticket: `tickets/${ticket.id}`,
  };
  return { screens, end: () => api("DELETE", `leases/${lease.id}`) };
}

test("every screen is presentable, and recovers from an error", async ({
  page,
  demo,
  anotherPage,
}) => {
  test.slow();
  const { screens, end } = await screensWithData(demo, await anotherPage());
  await signInStaff(page, demo);
  try {
    for (const [name, path] of Object.entries(screens)) {
      await test.step(name, async () => {
        await expectErrorState(page, `${demo.operatorUrl}/${path}`);
        await expectPresentable(page, `operator-${name}`);
        for (const tab of TABS[name as keyof typeof TABS] ?? []) {
          await page.getByRole("tab", { name: tab }).click();
          await expectPresentable(page, `operator-${name}-${tab.split(" ")[0].toLowerCase()}`);
        }
      });
    }
  } finally {
    await end();
  }
});

test("the screens that read nothing and the larger dialogs are presentable", async ({
  page,
  demo,
}) => {
  await signInStaff(page, demo);
  for (const path of ["brand", "imports"]) {
    await page.goto(`${demo.operatorUrl}/${path}`);
    await expectPresentable(page, `operator-${path}`);
  }
  for (const [path, name] of Object.entries(DIALOGS)) {
    await page.goto(`${demo.operatorUrl}/${path}`);
    await page.getByRole("button", { name }).click();
    await expect(page.getByRole("dialog")).toBeVisible();
    await expectPresentable(page, `operator-${path}-dialog`);
  }
});

test("an empty install says what each list lacks", async ({ page, install }) => {
  await install.start();
  await signInStaff(page, install);
  await page.goto(install.operatorUrl);
  for (const [path, words] of Object.entries(LISTS)) {
    if (!words) continue;
    await page.getByRole("navigation", { name: "Main" }).locator(`[href="/${path}"]`).click();
    await expect(page.getByText(words)).toBeVisible();
  }
  await page.goto(`${install.operatorUrl}/customers/nobody`);
  await expect(page.getByText("Not found")).toBeVisible();
});
