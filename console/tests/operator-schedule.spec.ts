// Staff's view of what is promised: the calendar, the queue, headroom, maintenance and demand.
import type { Page } from "@playwright/test";
import { Demo, type Json } from "./support/cloud";
import { test as base, expect } from "./support/fixtures";
import { expectErrorState, expectPresentable } from "./support/looks";
import { signInCustomer, signInStaff } from "./support/people";
import { confirm, expectScreen, goTo, press, rowsOf } from "./support/steps";

// Windows, headroom and a full fleet would be in the way of those who share the usual demo.
const test = base.extend<{ fleet: Demo }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern.
  fleet: async ({}, use) => {
    const fleet = await Demo.make();
    try {
      await fleet.start("", 2);
      await use(fleet);
    } finally {
      await fleet.remove();
    }
  },
});

const inHours = (hours: number, from = Date.now()) =>
  new Date(from + hours * 3_600_000).toISOString();

const openTab = (page: Page, name: string) => page.getByRole("tab", { name }).click();

const barsOf = (page: Page, name: string) =>
  page.getByRole("list", { name, exact: true }).getByRole("link");

async function fill(page: Page, fields: Record<string, string>) {
  for (const [label, text] of Object.entries(fields))
    await page.getByRole("dialog").getByLabel(label, { exact: true }).fill(text);
}

test("staff plan the fleet around what customers have ordered", async ({
  page,
  fleet,
  anotherPage,
}) => {
  test.slow();
  const customer = await anotherPage();
  const { org, api } = await signInCustomer(customer, fleet, { credit: "20000" });
  await fleet.operator("PATCH", `organisations/${org}/quota`, { gpus: 100, no_spend_cap: true });
  const usual = { offer: "h100", gpus: 8, image: fleet.image, without_ssh_key: true };
  const order = (more: object): Promise<Json> => api("POST", "leases", { ...usual, ...more });
  await signInStaff(page, fleet);
  await page.goto(fleet.operatorUrl);

  await test.step("headroom", async () => {
    await goTo(page, "Schedule");
    await expect(page.getByText("Nothing is planned in this period")).toBeVisible();
    await openTab(page, "Pools");
    await page.getByRole("button", { name: /^Set headroom/ }).click();
    await fill(page, { "Spare GPUs": "17" });
    await press(page, "Save");
    await expect(page.getByLabel("Spare GPUs")).toHaveAccessibleDescription(/pool has 16, so/);
    await fill(page, { "Spare GPUs": "2" });
    await confirm(page, "Save");
    await expect(rowsOf(page, "Pools")).toContainText("2 of 2");
    await expect(rowsOf(page, "Availability").first()).toContainText("14");
    await expectPresentable(page, "operator-schedule-pools");
    await goTo(page, "Fleet map");
    await expect(page.getByRole("button", { name: "Spare 2" })).toBeVisible();
    await expectPresentable(page, "operator-schedule-map");
    const [{ region, gpu_model }] = (await fleet.operator("GET", "pools")).items;
    await fleet.operator("PUT", "headroom", { region, gpu_model, gpus: 0 });
  });

  await test.step("a reserved price", async () => {
    await goTo(page, "Offers");
    await press(page, "Change h100");
    await expect(page.getByLabel("Interruptible", { exact: true })).toHaveValue("0.96");
    await fill(page, { Reserved: "2.10" });
    await expectPresentable(page, "operator-schedule-offer");
    await page.getByRole("dialog").locator("[type=submit]").click();
    await expect(page.getByRole("row", { name: "Reserved: $2.10" })).toContainText(
      "Interruptible: $0.96",
    );
  });

  const pretrain = await test.step("a reservation of two nodes for a customer", async () => {
    await page.goto(`${fleet.operatorUrl}/customers/${org}`);
    await press(page, "Order for this customer");
    const dialog = page.getByRole("dialog");
    await dialog.getByLabel("Offer").selectOption("h100");
    await dialog.getByLabel("Term", { exact: true }).selectOption("reserved");
    await dialog.getByText("Placement", { exact: true }).click();
    const now = Date.now();
    const [Start, End] = [48, 96].map((hours) => inHours(hours, now).slice(0, 16));
    await fill(page, { GPUs: "8", Image: fleet.image, Name: "pretrain", Nodes: "2", Start });
    await dialog.getByLabel("Order it even if they have no key").check();
    await dialog.getByRole("button", { name: "Order", exact: true }).click();
    await expect(dialog.getByLabel("End", { exact: true })).toBeFocused();
    await fill(page, { End });
    await expect(dialog.getByRole("status")).toContainText(/\$33\.60 an hour.*\$1,612\.80 is held/);
    await expectPresentable(page, "operator-schedule-order");
    await confirm(page, "Order");
    return page.url().split("/").at(-1);
  });
  const notebook = await order({ name: "notebook", gpus: 1, ends_at: inHours(30) });

  await test.step("it is in the calendar", async () => {
    await goTo(page, "Schedule");
    await expect(barsOf(page, "demo-1").filter({ hasText: "pretrain" })).toHaveAccessibleName(
      /^pretrain Reservation of acme-\w+, 8 GPUs, from/,
    );
    await press(page, "Next week");
    await expect(page.getByText("Nothing is planned in this period")).toBeVisible();
    await press(page, "Today");
    await barsOf(page, "demo-2").filter({ hasText: "pretrain" }).press("Enter");
    await expectScreen(page, "pretrain");
    await expect(page.getByText(/^Reserved from/)).toBeVisible();
    await expect(rowsOf(page, "Members")).toHaveCount(2);
    await expectPresentable(page, "operator-schedule-reservation");
  });

  await test.step("maintenance puts it at risk, until it is cancelled", async () => {
    await goTo(page, "Schedule");
    await openTab(page, "Maintenance");
    await press(page, "Plan maintenance");
    const [Starts, Ends] = [60, 80].map((hours) => inHours(hours).slice(0, 16));
    await fill(page, { Node: "nowhere", Starts, Ends, Reason: "New firmware" });
    await press(page, "Plan window");
    await expect(page.getByRole("dialog").getByText(/no node/)).toBeVisible();
    await fill(page, { Node: "demo-2", Reason: "New firmware" });
    await confirm(page, "Plan window");
    await expect(rowsOf(page, "Maintenance")).toContainText("Planned");
    await expect(page.getByText("1 reservation at risk")).toBeVisible();
    await expectPresentable(page, "operator-schedule-maintenance");
    await customer.goto(`${fleet.url}/leases/${pretrain}`);
    await expect(
      customer.getByRole("alert", { name: "This reservation is at risk" }),
    ).toBeVisible();

    await goTo(page, "Overview");
    await page.getByRole("link", { name: "1 reservation at risk" }).click();
    await expect(barsOf(page, "demo-2").filter({ hasText: "At risk" })).toBeVisible();
    await expect(barsOf(page, "demo-2").filter({ hasText: "New firmware" })).toBeVisible();
    await expectPresentable(page, "operator-schedule-calendar");

    await openTab(page, "Maintenance");
    await press(page, "Cancel the window on demo-2: New firmware");
    await confirm(page, "Cancel window");
    await expect(page.getByText("No maintenance is planned")).toBeVisible();
    await expect(page.getByText("1 reservation at risk")).toBeHidden();
  });

  await test.step("the queue and unmet demand", async () => {
    await order({ name: "first", nodes: 2, wait: "1h" });
    await order({ name: "second", nodes: 2, wait: "2h" });
    const refused = fleet.operator("POST", `organisations/${org}/leases`, { ...usual, nodes: 3 });
    await expect(refused).rejects.toThrow(/"constraint":\s*"nodes"/);
    await goTo(page, "Overview");
    await page.getByRole("link", { name: "2 orders waiting for room" }).click();
    await expect(rowsOf(page, "Queue")).toContainText(["first", "second"]);
    await expectPresentable(page, "operator-schedule-queue");
    await openTab(page, "Demand");
    await expect(rowsOf(page, "Demand").first()).toContainText("Too few nodes: 1");
    await expectPresentable(page, "operator-schedule-demand");
    await openTab(page, "Queue");
    await page.getByRole("link", { name: "second" }).click();
    await expect(page.getByText("Number 2 in the queue")).toBeVisible();
    await expectPresentable(page, "operator-schedule-queued");
  });

  await test.step("a node's location, and a drain", async () => {
    const { node } = await fleet.operator("GET", `leases/${notebook.id}`);
    await page.goto(`${fleet.operatorUrl}/nodes/${node}`);
    await press(page, "Set location");
    await fill(page, { "Switch path": "spine-2, leaf-7", "NVLink domain": "rack-4" });
    await confirm(page, "Save");
    await expect(page.getByText("spine-2 → leaf-7")).toBeVisible();
    await press(page, "Drain");
    await page.getByLabel("Notice").selectOption("4h");
    await fill(page, { Reason: "A fan is failing" });
    await confirm(page, "Drain node");
    await expect(rowsOf(page, "Maintenance")).toContainText(
      /A fan is failing.*Draining.*When uncordoned/,
    );
    await expectPresentable(page, "operator-schedule-node");
    await customer.goto(`${fleet.url}/leases/${notebook.id}`);
    const notice = customer.getByRole("alert", { name: /^Maintenance will stop it on/ });
    await expect(notice).toContainText("A fan is failing");
    await press(page, "Uncordon");
    await expect(notice).toBeHidden({ timeout: 30_000 });
    await expect(page.getByText("No maintenance is planned")).toBeVisible();
  });
});

test("the calendar of a thousand nodes is drawn a page at a time", async ({ page, install }) => {
  await install.start();
  await signInStaff(page, install, "finance");
  await expectErrorState(page, `${install.operatorUrl}/schedule`);
  const entries = Array.from({ length: 2000 }, (_, index) => ({
    kind: index % 2 ? "reservation" : "term",
    id: `lease-${index}`,
    name: `job-${index}`,
    starts_at: inHours(index % 2 ? 1 + (index % 7) * 30 : -5),
    ends_at: inHours(200 + (index % 5) * 90),
    node: `id-${index >> 1}`,
    node_name: `node-${index >> 1}`,
    region: "default",
    organisation: "Example",
    gpus: 4,
    risk: index === 1801 ? "a GPU is missing" : null,
  }));
  await page.route("**/v1/calendar?*", (route) => route.fulfill({ json: { entries } }));
  await page.getByText("Month", { exact: true }).click();
  const rows = page.getByRole("list", { name: "Calendar" }).locator("> li");
  await expect(rows).toHaveCount(25);
  await expect(rows.first()).toContainText("node-900");
  const [above, below] = await Promise.all(
    (await barsOf(page, "node-0").all()).map((bar) => bar.boundingBox()),
  );
  expect(below?.y).toBeGreaterThanOrEqual(Number(above?.y) + Number(above?.height));
  await press(page, "Next");
  await expect(page.getByText("Rows 26 to 50 of 1,000")).toBeVisible();
  await page.getByLabel("Search the calendar").fill("node-90");
  await expect(rows).toHaveCount(11);
  await expectPresentable(page, "operator-schedule-month");
  await page.getByText("Day", { exact: true }).click();
  await expect(page.getByText("21:00", { exact: true })).toBeVisible();
});
