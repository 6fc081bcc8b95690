// Shares of a GPU, from the price list to the invoice, as a customer and as staff see them.
import type { Json } from "./support/cloud";
import { expect, test } from "./support/fixtures";
import { expectPresentable } from "./support/looks";
import { signInCustomer, signInStaff } from "./support/people";
import { confirm, expectState, press } from "./support/steps";

const BARE_DRIVER = "LD_PRELOAD=/usr/local/nvidia/lib64/driver/libcuda.so.driver";

test("a share is sold, used, policed, accounted for and billed", async ({
  page,
  demo,
  anotherPage,
}) => {
  const staff = await anotherPage();
  await signInStaff(staff, demo);
  const { org, api } = await signInCustomer(page, demo, { credit: "50" });

  await test.step("staff change how shares are billed, and offer another class", async () => {
    await staff.goto(`${demo.operatorUrl}/offers`);
    await press(staff, "Change h100-share");
    await staff.getByLabel("Billed by the").selectOption("minute");
    await staff.getByLabel("Lend idle time").uncheck();
    await confirm(staff, "Save");
    await expect(staff.getByRole("row", { name: "h100-share" })).toContainText(
      /Cooperative.*Does not lend.*64 × ⅛.*By the minute/,
    );

    await press(staff, "New offer");
    await staff.getByLabel("Name").fill("h100-mig");
    await staff.getByLabel("GPU model").fill("H100");
    await staff.getByLabel("Price per GPU-hour").fill("3.20");
    await staff.getByLabel("Isolation class").selectOption("team");
    await expect(staff.getByLabel("Lend idle time")).toBeChecked();
    await staff.getByLabel("Isolation class").selectOption("mig");
    await expect(staff.getByLabel("Lend idle time")).toBeHidden();
    await confirm(staff, "Put on sale");
    await expect(staff.getByRole("row", { name: "h100-mig" })).toContainText("No node can serve");
    await expectPresentable(staff, "share-offers");
  });

  await test.step("the price list has each size", async () => {
    await page.goto(demo.url);
    const sizes = page.getByRole("list", { name: "Sizes of h100-share" }).getByRole("listitem");
    await expect(sizes).toHaveCount(8);
    await expect(sizes.first()).toContainText(/⅛ GPU\$0\.30\/h.*12\.5% of compute64 free/);
    await expect(page.getByRole("list", { name: "Offers" })).toContainText("Billed by the minute");
    await expect(page.locator("#cooperative")).toContainText("kept by software");
    await expectPresentable(page, "share-storefront");
  });

  await test.step("the picker is worked by keyboard, and says what is sold out", async () => {
    await page.getByRole("link", { name: "Launch h100-mig" }).click();
    await expect(page.getByText("No server can sell these shares yet.")).toBeVisible();
    await demo.operator("PATCH", "offers/h100-mig", { on_sale: false });

    // Selling out for real would take a pod on each of the eight cards.
    await page.route("**/v1/offers?*", async (route) => {
      const json = await (await route.fetch()).json();
      const offer = json.items.find(({ id }: Json) => id === "h100-share");
      offer.sizes.at(-1).available = 0;
      await route.fulfill({ json });
    });
    await page.goto(`${demo.url}/launch?offer=h100-share`);
    const cost = page.getByRole("status", { name: "Cost" });
    await expect(cost).toHaveText("$0.30 per hour");
    await page.getByRole("radio", { name: /^⅛ GPU/ }).press("ArrowLeft");
    await expect(page.getByRole("radio", { name: /^1 GPU.*Sold out/ })).toBeChecked();
    await expect(page.getByText("This size is sold out just now.")).toBeVisible();
    for (const key of ["ArrowRight", "ArrowRight"]) await page.keyboard.press(key);
    await expect(cost).toHaveText("$0.60 per hour");
    await page.getByRole("radio", { name: /^busybox/i }).check();
    await page.getByLabel("Name", { exact: true }).fill("quarter");
    await expectPresentable(page, "share-launch");
    await page.unrouteAll({ behavior: "wait" });
  });

  await test.step("the lease has what was promised", async () => {
    const fact = (name: string) => page.locator(`dt:text-is("${name}") + dd`);
    const memory = await fact("GPU memory").innerText();
    const resources = await fact("With").innerText();
    await press(page, "Launch");
    await expectState(page, "Active");
    await expect(page.getByText(/^¼ × .*H100/)).toBeVisible();
    await expect(fact("GPU memory")).toHaveText(memory);
    await expect(fact("Resources")).toHaveText(resources);
    await expect(fact("Isolation")).toHaveText("Cooperative");
  });

  await test.step("a bypass is reported, and honest use is charted", async () => {
    await press(page, "Open terminal");
    await expect(page.getByText("Connected.")).toBeVisible();
    await page.keyboard.type(
      `${BARE_DRIVER} gpu-load alloc 22000 --hold 60; ` +
        "gpu-load alloc 4000 --hold 600 & gpu-load spin --seconds 600 >/dev/null &\n",
    );
    await expect(page.getByRole("alert", { name: "GPU processes were killed" })).toBeVisible();
    await expect(page.getByRole("img", { name: /^GPU memory over time, last [45]/ })).toBeVisible();
    await expect(page.getByRole("img", { name: /^GPU compute.*, last [23]\d%/ })).toBeVisible();
    await expect(page.getByText("Your share: 25%")).toBeVisible();
    await expect(page.getByText(/An estimate.*not billed/)).toBeVisible();
    await expectPresentable(page, "share-lease");
  });

  const [quarter] = (await api("GET", "leases")).items;
  const eighth = await api("POST", "leases", {
    offer: "h100-share",
    gpus: 0.125,
    name: "eighth",
    image: demo.image,
    without_ssh_key: true,
  });

  await test.step("shares add up against the quota", async () => {
    await page.goto(`${demo.url}/overview`);
    await expect(page.getByRole("row", { name: "quarter" })).toContainText(/¼ × .*Cooperative/);
    await expect.soft(page.getByRole("main")).toContainText("GPUs in use⅜", { timeout: 5000 });
  });

  await test.step("the map and the node show who has the card", async () => {
    await staff.goto(`${demo.operatorUrl}/map?isolation=cooperative`);
    const cell = staff.getByRole("gridcell", { name: "Leased, in Cooperative shares" });
    await expect(cell).toHaveText("Cooperative");
    await expectPresentable(staff, "share-map");
    await cell.click();
    await expect(staff.getByRole("dialog")).toContainText(/2 Cooperative shares.*5 of 8 eighths/);
    await staff.getByRole("dialog").getByRole("link", { name: "demo-1" }).click();
    await expect(staff.getByRole("table", { name: "GPUs" })).toContainText("3 of 8 eighths");
    const classes = staff.getByRole("table", { name: "Isolation classes" });
    await expect(classes.getByRole("row", { name: /^Cooperative/ })).toContainText("Passed");
    await expect(classes.getByRole("row", { name: /^MIG/ })).toContainText("nvidia-smi -i N");

    await staff.getByRole("button", { name: /^GPU \d (?!0% used, 0% )/ }).press("Enter");
    const parts = staff.getByRole("table", { name: /^Parts of GPU/ });
    await expect(parts.getByRole("row", { name: /^Used.*quarter/ })).toContainText(
      /[45][.\d]* GiB/,
    );
    await expect(parts.getByRole("columnheader", { name: "Busy (estimate)" })).toBeVisible();
  });

  await test.step("unattributed memory is warned of on a shared card alone", async () => {
    const warning = staff.getByRole("status", { name: "no lease accounts for" });
    await expect(warning).toBeHidden();
    await staff.route("**/attribution?*", async (route) => {
      const json = await (await route.fetch()).json();
      for (const card of json.gpus) {
        card.parts.find(({ kind }: Json) => kind === "unattributed").bytes = card.bytes / 10;
      }
      await route.fulfill({ json });
    });
    await staff.getByLabel("Period of the attribution").selectOption("Last 7 days");
    await expect(warning.getByText(/^GPU \d has .* 10% of it/)).toHaveCount(1);
    await expectPresentable(staff, "share-node");
    await staff.unrouteAll({ behavior: "wait" });
  });

  await test.step("the invoice shows the run rounded up", async () => {
    for (const { id } of [quarter, eighth]) await api("DELETE", `leases/${id}`);
    await expect.poll(async () => (await api("GET", "leases?live=true")).items).toEqual([]);
    const invoice = await demo.operator("POST", "invoices", { org });
    await page.goto(`${demo.url}/invoices/${invoice.id}`);
    const line = page.getByRole("listitem").filter({ hasText: "quarter" });
    await expect(line).toContainText(/¼ GPU \(h100-share\) for \d+0 seconds/);
    // A run that happens to last whole minutes has nothing to round.
    const number = 1 + invoice.lines.findIndex(({ lease }: Json) => lease === quarter.id);
    const events = await api("GET", `invoices/${invoice.id}/lines/${number}/events`);
    await line.getByRole("button", { name: /\d events?/ }).click();
    await expect(line.getByRole("table")).toBeVisible();
    await expect(line.getByText(/^Rounds up a run of \d+ s$/)).toHaveCount(
      events.items.filter(({ data }: Json) => data.rounds_up).length,
    );
    await expectPresentable(page, "share-invoice");
  });

  await demo.operator("PATCH", "offers/h100-share", { billed_by: "second", lends_idle_time: true });
});
