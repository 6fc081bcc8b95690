// A customer orders several nodes, queues, reserves and is interrupted, on a demo of two nodes.
import type { Page } from "@playwright/test";
import { Demo } from "./support/cloud";
import { test as base, expect } from "./support/fixtures";
import { expectPresentable } from "./support/looks";
import { signInCustomer } from "./support/people";
import { confirm, expectScreen, expectState, goTo, press } from "./support/steps";

const test = base.extend<{ pair: Demo }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern.
  pair: async ({}, use) => {
    const demo = await Demo.make();
    try {
      await demo.start("", 2);
      await use(demo);
    } finally {
      await demo.remove();
    }
  },
});

// Half an hour off UTC's hours, so that a time in the wrong zone cannot pass.
test.use({ timezoneId: "Asia/Kolkata" });

function fact(page: Page, name: string) {
  return page.locator(`dt:text-is("${name}") + dd`);
}

function dayOn(days: number): string {
  return new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);
}

test("a customer takes two nodes, queues, reserves and gets notice", async ({ page, pair }) => {
  test.setTimeout(480_000);
  const { org, api } = await signInCustomer(page, pair, { credit: "9000" });
  await pair.operator("PATCH", `organisations/${org}/quota`, { gpus: 64 });
  const pod = { offer: "h100", image: pair.image, without_ssh_key: true };
  const cost = page.getByRole("status", { name: "Cost" });
  const quote = page.getByRole("status", { name: "Quote" });
  const idOfPage = () => page.url().split("/").at(-1);
  async function fillOrder(name: string, gpus: number, nodes = 1) {
    await page.goto(`${pair.url}/launch?offer=h100`);
    await page.getByRole("radio", { name: "Any image" }).check();
    await page.getByLabel("Image name").fill(pair.image);
    await page.getByLabel("Name", { exact: true }).fill(name);
    await page.getByLabel("Number of GPUs").fill(String(gpus));
    await page.getByLabel("Number of nodes").fill(String(nodes));
  }

  const train = await test.step("launches on two nodes, and visits a member", async () => {
    await fillOrder("train", 6, 2);
    await expect(page.getByLabel("Region", { exact: true })).toBeHidden();
    await page.getByLabel("Keep the nodes within").selectOption("switch");
    await expect(quote).toContainText(/There is room.*\$28\.80/);
    await expect(cost).toHaveText("$28.80 per hour");
    await press(page, "Launch");
    await expectState(page, "Active");
    const members = page.getByRole("table", { name: "Members" });
    await expect(members.getByRole("row", { name: "train-1" })).toContainText(/1Active\d+\.\d+/);
    await expect(fact(page, "Switch path")).toHaveText("spine-1 → leaf-1");
    await expect(page.getByRole("table", { name: "GPU links" }).getByRole("row")).toHaveCount(7);
    await expectPresentable(page, "lease-members");
    await members.getByRole("link", { name: "train-1" }).click();
    await expectScreen(page, "train-1");
    await expect(page.getByRole("button", { name: "Open terminal" })).toBeEnabled();
    await expect(page.getByRole("button", { name: "Terminate" })).toBeHidden();
    await page.getByRole("link", { name: "a lease of 2 nodes" }).click();
    await expectScreen(page, "train");
    return idOfPage();
  });

  await test.step("finds no room, tries an alternative, queues and is served", async () => {
    await fillOrder("patient", 4);
    await press(page, "Launch");
    const refusal = page.getByRole("alert").filter({ hasText: "There is no room" });
    await expect(refusal).toContainText("the most free on one node is 2");
    await expect(refusal).toBeFocused();
    await expectPresentable(page, "launch-no-room");
    await press(page, "Take 2 GPUs");
    await expect(page.getByLabel("Number of GPUs")).toHaveValue("2");
    await expect(refusal).toBeHidden();

    await page.getByLabel("Number of GPUs").fill("4");
    await press(page, "Launch");
    await page.getByLabel("Give up after").selectOption("4h");
    await press(page, "Wait in the queue");
    await expectState(page, "Queued");
    await expect(page.getByRole("status", { name: "Number 1 in the queue" })).toContainText(
      "in 4 h",
    );
    await expect(page.getByRole("button", { name: "Leave the queue" })).toBeVisible();
    await expectPresentable(page, "lease-queued");
    await api("DELETE", `leases/${train}`);
    await expectState(page, "Active");
    await press(page, "Terminate");
    await confirm(page, "Terminate");
    await expectState(page, "Ended");
  });

  await test.step("reserves from the earliest start, sees it in the calendar, cancels", async () => {
    const day = dayOn(3);
    const period = { starts_at: `${day}T04:00:00Z`, ends_at: `${day}T08:00:00Z` };
    const first = await api("POST", "leases", {
      ...pod,
      ...period,
      gpus: 8,
      nodes: 2,
      name: "first",
    });
    await fillOrder("second", 2);
    await page.getByRole("radio", { name: /^Reserved/ }).check();
    const [start, end] = ["Start", "End"].map((name) => page.getByLabel(name, { exact: true }));
    await expect(start).toHaveAccessibleDescription(/your time zone, Asia\/(Kolkata|Calcutta)/);
    await start.fill(`${day}T10:00`);
    await end.fill(`${day}T09:00`);
    await press(page, "Reserve");
    await expect(end).toHaveAccessibleDescription(/must end after it starts/);
    await end.fill(`${day}T15:00`);
    await expect(quote).toContainText(/No room as asked.*Earliest start.*13:40.*\$24\.00/);
    await expect(cost).toHaveText("$24.00 for 5 h");
    await expectPresentable(page, "launch-reservation");
    await press(page, "Take the earliest start");
    await expect(end).toHaveValue(`${day}T18:40`);
    await expect(quote).toContainText(/There is room.*Free to cancel/);
    await press(page, "Reserve");
    await expectState(page, "Reserved");
    await expect(page.getByRole("status", { name: /^Reserved from .*13:40/ })).toBeVisible();
    await expectPresentable(page, "lease-reserved");

    await goTo(page, "Calendar");
    await expect(page.getByRole("main").getByText("second").first()).toBeVisible();
    await expect(page.getByRole("table", { name: "Availability" })).toContainText("2 nodes");
    await expectPresentable(page, "tenant-calendar");
    await goTo(page, "Leases");
    await expect(page.getByRole("row", { name: "second" })).toContainText(/Starts .*13:40/);
    await expectPresentable(page, "leases-reserved");
    await page.getByRole("link", { name: "second" }).click();
    await press(page, "Cancel reservation");
    await expect(page.getByRole("dialog")).toContainText("This costs nothing.");
    await confirm(page, "Cancel reservation");
    await expectState(page, "Cancelled");
    await api("DELETE", `leases/${first.id}`);
  });

  await test.step("takes the interruptible price, and is given notice", async () => {
    await page.goto(pair.url);
    await expect(page.getByRole("list", { name: "Terms of h100", exact: true })).toContainText(
      /Interruptible\$0\.96.*short notice/,
    );
    await expectPresentable(page, "storefront-interruptible");
    await fillOrder("cheap", 1);
    await page.getByRole("radio", { name: /^Interruptible/ }).check();
    await expect(page.getByText("its disk is wiped")).toBeVisible();
    await expect(cost).toHaveText("$0.96 per hour");
    await press(page, "Launch");
    await expectState(page, "Active");
    await api("POST", "leases", { ...pod, gpus: 8, nodes: 2 });
    await expect(page.getByRole("alert", { name: /^It will be terminated on/ })).toBeVisible();
    await expectPresentable(page, "lease-notice");
  });

  await test.step("is offered a region once there are two", async () => {
    const { items } = await pair.operator("GET", "nodes");
    await pair.operator("PATCH", `nodes/${items[0].id}`, { region: "north" });
    await goTo(page, "Launch");
    await page.reload();
    await page.getByRole("combobox", { name: "Region" }).selectOption("north");
    await expect(fact(page, "Region")).toHaveText("north");
  });
});
