// Staff's work with money: imports, economics, prices, contracts, invoices and capacity.
import type { Page } from "@playwright/test";
import { readFileSync } from "node:fs";
import type { Cloud } from "./support/cloud";
import { expect, test } from "./support/fixtures";
import { expectPresentable } from "./support/looks";
import { signInCustomer, signInStaff, unique } from "./support/people";
import { confirm, goTo, press } from "./support/steps";

/** Fills in the page's fields, or those of the open dialog, by label. */
async function fill(page: Page, fields: Record<string, string>) {
  const dialog = page.getByRole("dialog");
  const scope = (await dialog.count()) > 0 ? dialog : page;
  for (const [label, text] of Object.entries(fields))
    await scope.getByLabel(label, { exact: true }).fill(text);
}

async function open(page: Page, button: string, fields: Record<string, string> = {}) {
  await press(page, button);
  await expect(page.getByRole("dialog")).toBeVisible();
  await fill(page, fields);
}

const openTab = (page: Page, name: string) => page.getByRole("tab", { name }).click();

const rowOf = (page: Page, table: string, name: string | RegExp) =>
  page.getByRole("table", { name: table }).getByRole("row", { name });

const statOf = (page: Page, label: string) =>
  page.getByRole("paragraph").getByText(label, { exact: true }).locator("../..");

async function downloaded(page: Page, button: string): Promise<Buffer> {
  const [file] = await Promise.all([page.waitForEvent("download"), press(page, button)]);
  return readFileSync(await file.path());
}

function upload(page: Page, content: string | Buffer) {
  const file = { name: "sheet.csv", mimeType: "text/csv", buffer: Buffer.from(content) };
  return page.locator("[type=file]").setInputFiles(file);
}

async function apply(page: Page) {
  await page.getByRole("button", { name: /^Apply/ }).click();
  await expect(page.getByText("The file was imported.")).toBeVisible();
}

/** Charges a new customer $5 for egress, on the last day of last month. */
async function chargeLastMonth(cloud: Cloud) {
  const { id: org } = await cloud.operator("POST", "organisations", { name: "Globex" });
  await cloud.operator("POST", "offers", {
    id: "h100",
    gpu_model: "H100",
    price_per_gpu_hour: "2.40",
    meters: [{ meter: "egress", price: "0.05", unit: "GB" }],
  });
  const today = new Date();
  const [from, to] = [22, 23].map((hour) =>
    new Date(Date.UTC(today.getUTCFullYear(), today.getUTCMonth(), 0, hour)).toISOString(),
  );
  const event = { id: "edge-1", org, offer: "h100", meter: "egress", quantity: 100e9, from, to };
  await cloud.operator("POST", "usage-events", { events: [event] });
}

test("a fleet is planned before it exists", async ({ page, install }) => {
  await install.start();
  await signInStaff(page, install, "finance");
  await page.goto(`${install.operatorUrl}/economics`);
  await expect(page.getByText("There is no fleet to measure yet.")).toBeVisible();

  await open(page, "Edit costs", { Name: "Servers" });
  await page.getByLabel("Category").selectOption("capital");
  await fill(page, { "Price paid": "1920000" });
  await page.getByRole("dialog").getByRole("button", { name: "Add a cost" }).click();
  const second = page.getByRole("group", { name: "Cost 2" });
  await second.getByLabel("Name").fill("Colocation");
  await press(page, "Save");
  await expect(second.getByLabel("Per month")).toBeFocused();
  await second.getByLabel("Per month").fill("4586");
  await confirm(page, "Save");
  await expect(page.getByText("2 items")).toBeVisible();

  const plan = { GPUs: "64", Hours: "720", Health: "197", Occupancy: "70", Billable: "95" };
  await fill(page, { ...plan, Price: "2.40" });
  await press(page, "Calculate");
  await expect(page.getByLabel("Health", { exact: true })).toHaveAccessibleDescription(/0 to 100/);
  await fill(page, { Health: "97" });
  await page.keyboard.press("Enter");

  await expect(rowOf(page, "From installed", /^Installed/)).toContainText("46,080");
  await expect(rowOf(page, "From installed", /^Billable/)).toContainText("29,724");
  // 40,000 of capital recovery and 4,586 of rent, over 29,724 hours.
  await expect(rowOf(page, "Cost per billable", "Capital recovery")).toContainText("$1.3457");
  await expect(rowOf(page, "Cost per billable", "Total")).toContainText("$44,586.00$1.5000");
  await expect(rowOf(page, "each occupancy", "70% (planned)")).toContainText("37.5%");
  await expect(page.getByRole("img", { name: /Planned 70%\. Break-even 43\.8%/ })).toBeVisible();
  await expect(rowOf(page, "The weak year", "Start")).toContainText("-$1,920,000.00");
  await expect(page.getByRole("img", { name: "Lowest -$1,920,000.00" })).toBeVisible();
  await page.getByText("2 items").click();
  await page.getByRole("group", { name: "Cost 2" }).getByLabel("Life in months").fill("0");
  await press(page, "Calculate");
  await expect(page.getByLabel("Life in months")).toHaveAccessibleDescription(/1 to 600/);
  await expectPresentable(page, "operator-economics-plan");

  await press(page, "Back to measured");
  await expect(page.getByLabel("GPUs", { exact: true })).toHaveValue("0");
  await press(page, "Fill the gaps with examples");
  await expect(statOf(page, "Profit in a month")).toContainText("% margin");
});

test("files are checked, confirmed and imported", async ({ page, install }) => {
  await install.start();
  await signInStaff(page, install, "finance");
  await page.goto(`${install.operatorUrl}/imports`);
  const offers = async () => (await install.operator("GET", "offers")).items;

  await test.step("UTF-16, with semicolons and decimal commas", async () => {
    const text = "\ufeffOffer;GPU_model;Price;Notes\r\nh100;H100;2,40;\r\nl40;L40S;0,85;new\r\n";
    await upload(page, Buffer.from(text, "utf16le"));
    await expect(rowOf(page, "Rows", "l40")).toContainText("0.85");
    await expect(page.getByText("2 new, 0 changed")).toBeVisible();
    await expect(page.getByRole("note")).toContainText(/not read.*“notes”/i);
    expect(await offers()).toEqual([]);
    await apply(page);
    expect(await offers()).toMatchObject([
      { id: "h100", price_per_gpu_hour: "2.40" },
      { id: "l40", price_per_gpu_hour: "0.85" },
    ]);
  });

  await test.step("a bad file", async () => {
    await upload(page, "offer,price\nh100,cheap\nl40,0.90\nl40,<b>1</b>\n");
    const problems = page.getByRole("alert").getByRole("listitem");
    await expect(problems).toContainText([/Row 2, column price/, /Row 4, column price/]);
    await expect(page.getByRole("button", { name: /^Apply/ })).toBeHidden();
  });

  await test.step("an unclear number, which turns out to be a doubtful price", async () => {
    await upload(page, 'offer,price\nh100,"2,400"\n');
    await page.getByLabel("Decimal mark").selectOption("point");
    await expect(page.getByRole("alert")).toContainText(/2,?400.* far above/);
    await expect(page.getByRole("button", { name: "Apply 1 row" })).toBeDisabled();
    await expectPresentable(page, "operator-imports-doubt");
    await page.getByLabel("These prices are right").check();
    await apply(page);
    expect(Number((await offers())[0].price_per_gpu_hour)).toBe(2400);
  });

  await test.step("each example imports as it stands", async () => {
    for (const kind of ["Prices", "Costs", "Inventory"]) {
      await openTab(page, kind);
      await upload(page, await downloaded(page, "Download an example"));
      await expect(page.getByText("This was a dry run.")).toBeVisible();
      await apply(page);
    }
    await page.getByRole("link", { name: "See the inventory" }).click();
    await expect(rowOf(page, "Inventory", "gpu-02")).toContainText("$240,000.00");
    await openTab(page, "Accounts");
    await expect(statOf(page, "Delivered now")).toContainText("16 GPUs");
    await expect(rowOf(page, "GPU-hours by reason", /^Not joined/)).toContainText("100%");
    await goTo(page, "Economics");
    await expect(page.getByText("Only 0% of the delivered GPU-hours were healthy")).toBeVisible();
    await page.getByRole("link", { name: "the capacity accounts" }).click();
    await openTab(page, "Inventory");
    await open(page, "Remove gpu-02");
    await confirm(page, "Remove");
    await expect(rowOf(page, "Inventory", "gpu-02")).toBeHidden();
  });
});

test("an invoice is taxed, disputed, credited and paid", async ({ page, install, anotherPage }) => {
  await install.start("billing.closes_months = false");
  const { org, api } = await signInCustomer(await anotherPage(), install);
  await signInStaff(page, install, "finance");

  await test.step("the seller and its tax", async () => {
    await page.goto(`${install.operatorUrl}/billing?tab=settings`);
    await open(page, "Change seller", {
      "Legal name": "Nordlicht GmbH",
      "Bank details": "DE02 1203",
    });
    await page.getByLabel("Country").selectOption("DE");
    await confirm(page, "Save");
    await open(page, "New tax rate", { Jurisdiction: "Germany", Name: "VAT", Rate: "19" });
    await press(page, "Save");
    await expect(page.getByLabel("Jurisdiction")).toHaveAttribute("aria-invalid", "true");
    await fill(page, { Jurisdiction: "de" });
    await confirm(page, "Save");
    await expect(rowOf(page, "Tax rates", "Germany")).toContainText("19%");
  });

  await test.step("a postpaid customer is charged", async () => {
    await page.goto(`${install.operatorUrl}/customers/${org}?tab=billing`);
    await open(page, "Change billing details", { "Legal name": "株式会社 <Acme>" });
    await page.getByLabel("Country").selectOption("DE");
    await confirm(page, "Save");
    await open(page, "Change contract");
    await page.getByRole("dialog").getByLabel("Payment").selectOption("postpaid");
    await fill(page, { "Credit limit": "5000", "Days to pay": "30" });
    await confirm(page, "Save");
    await expect(page.getByText("With a credit limit of $5,000.00")).toBeVisible();
    await open(page, "Grant promotional credit", { Amount: "100", Note: "Welcome" });
    await confirm(page, "Grant");
    await open(page, "Charge a fee", { Description: "Onboarding", "Amount before tax": "1100" });
    await confirm(page, "Charge");
    await expect(statOf(page, "Credit")).toContainText("-$1,190.00");
    await expectPresentable(page, "operator-customer-billing");
    await openTab(page, "Usage");
    await expect(rowOf(page, "Charges", "Onboarding")).toContainText("$1,100.00");
  });

  await test.step("its dispute is closed by a credit note", async () => {
    const { id } = await install.operator("POST", "invoices", { org });
    await api("POST", `invoices/${id}/dispute`, { reason: "Onboarding was shorter" });
    await goTo(page, "Overview");
    await page.getByRole("link", { name: "1 invoice disputed" }).click();
    await expect(statOf(page, "Owed to you")).toContainText("$1,190.00");
    await expectPresentable(page, "operator-billing-receivables");
    await page.getByRole("link", { name: "Invoice 1" }).click();
    await expect(page.getByRole("article")).toContainText("Nordlicht GmbH");
    await expect(page.getByRole("button", { name: "Close dispute" })).toBeVisible();
    await open(page, "Issue credit note", { "Amount before tax": "1001", Reason: "Shorter" });
    await press(page, "Issue");
    await expect(page.getByLabel("Amount before tax")).toHaveAttribute("aria-invalid", "true");
    await fill(page, { "Amount before tax": "200" });
    await confirm(page, "Issue");
    await expect(rowOf(page, "Credit notes", "Shorter")).toContainText("$238.00");
    await expectPresentable(page, "operator-invoice-credited");
    await expect(page.getByRole("button", { name: "Close dispute" })).toBeHidden();
  });

  await test.step("a transfer pays the rest, and its excess is refunded", async () => {
    await goTo(page, "Billing");
    await expect(rowOf(page, "Open invoices", "Invoice 1")).toContainText("$952.00");
    await openTab(page, "Payments");
    await open(page, "Record a transfer", { Amount: "1000", Reference: "TX-1", Customer: "acme" });
    await page.getByRole("option", { name: "acme" }).click();
    await confirm(page, "Record");
    await open(page, "Refund TX-1", { Amount: "48" });
    await confirm(page, "Record refund");
    await expect(rowOf(page, "Payments", "TX-1")).toContainText("$48.00 refunded");
    await openTab(page, "Receivables");
    await expect(page.getByText("Nothing is owed")).toBeVisible();
    expect(Number((await api("GET", "balance")).available)).toBe(0);
  });

  await test.step("another dispute is closed with no credit", async () => {
    await install.operator("POST", `organisations/${org}/fees`, {
      description: "Rack",
      amount: "10",
    });
    const { id } = await install.operator("POST", "invoices", { org });
    await api("POST", `invoices/${id}/dispute`, { reason: "Not agreed" });
    await page.goto(`${install.operatorUrl}/invoices/${id}`);
    await open(page, "Close dispute");
    await confirm(page, "Close dispute");
    await goTo(page, "Billing");
    await expect(rowOf(page, "Open invoices", "Invoice 2")).toContainText(/Open.*\$11\.90/);
  });

  await test.step("the books", async () => {
    await chargeLastMonth(install);
    await openTab(page, "Closes and exports");
    await open(page, "Close month");
    await confirm(page, "Close month");
    await expect(page.getByText(/is closed, with 1 invoice\./)).toBeVisible();
    // The buyer has no country, so the seller's tax applies.
    await expect(page.getByRole("table", { name: "Monthly closes" })).toContainText("$5.95");
    await expectPresentable(page, "operator-billing-closed");
    expect(String(await downloaded(page, "Download invoice register"))).toContain("1190.00");
    expect(String(await downloaded(page, "Download ledger"))).toContain("48.00");
  });
});

test("a private offer is ordered for its customer, and is in the capacity accounts", async ({
  page,
  demo,
  anotherPage,
}) => {
  const { org, api } = await signInCustomer(await anotherPage(), demo, { credit: "2000" });
  const { name } = await demo.operator("GET", `organisations/${org}`);
  const offer = unique("pair");
  const dialog = page.getByRole("dialog");
  await signInStaff(page, demo);

  await test.step("the offer, and a later price", async () => {
    await page.goto(`${demo.operatorUrl}/offers`);
    await open(page, "New offer");
    for (const fold of await dialog.locator("summary").all()) await fold.click();
    await fill(page, {
      Name: offer,
      "GPU model": "H100",
      "Price per GPU-hour": "2.50",
      "Disk per GPU, in GiB": "1",
      Lot: "2",
      "3 days": "2000",
      "Egress, per GB": "0.05",
      "GB included": "100",
      "Only for": name,
    });
    await page.getByRole("option", { name }).click();
    await press(page, "Put on sale");
    await expect(dialog.getByRole("alert")).toContainText("far above");
    await expect(dialog.getByLabel("These prices are right")).toBeFocused();
    await expectPresentable(page, "operator-offer-doubt");
    await fill(page, { "3 days": "2" });
    await confirm(page, "Put on sale");
    await expect(rowOf(page, "Offers", offer)).toContainText(`Only for ${name}`);

    await open(page, `Change ${offer}`, { "Price per GPU-hour": "2750" });
    await dialog.getByLabel("The new prices begin later").check();
    const nextWeek = new Date(Date.now() + 7 * 86_400_000).toISOString().slice(0, 16);
    await fill(page, { "They begin": nextWeek });
    await press(page, "Save");
    await dialog.getByLabel("These prices are right").check();
    await confirm(page, "Save");
    await open(page, `Change ${offer}`, { "Ending early costs": "0" });
    await confirm(page, "Save");
    await open(page, `Price history of ${offer}`);
    await expect(rowOf(page, "Prices", "Scheduled")).toContainText("$2,750.00");
    await expect(rowOf(page, "Prices", "In force")).toContainText("$0.05 per GB, after 100");
    await expectPresentable(page, "operator-offer-prices");
  });

  await page.goto(`${demo.operatorUrl}/customers/${org}`);
  await open(page, "Order for this customer");
  await dialog.getByLabel("Offer").selectOption(offer);
  await dialog.getByLabel("Term", { exact: true }).selectOption("days_3");
  await fill(page, { Image: demo.image, Name: "reserved" });
  await dialog.getByLabel("Order it even if they have no key").check();
  await expect(dialog.getByRole("status")).toContainText("$288.00 is held");
  await expectPresentable(page, "operator-customer-order");
  await confirm(page, "Order");
  const id = page.url().split("/").at(-1);
  const lease = () => api("GET", `leases/${id}`);

  try {
    await test.step("its term is extended and renews", async () => {
      await expect.poll(async () => (await lease()).billed_seconds).toBeGreaterThan(0);
      await page.reload();
      await open(page, "Extend");
      await confirm(page, "Extend");
      await expect(page.getByText("3 days at $2.00 per GPU-hour")).toHaveCount(2);
      await page.getByRole("switch", { name: "Renew automatically" }).press("Space");
      await expect(page.getByRole("switch", { name: "Renew automatically" })).toBeChecked();
      expect((await lease()).rental).toMatchObject({ auto_renew: true, periods: [{}, {}] });
    });

    await test.step("the accounts", async () => {
      await page.getByRole("link", { name: "demo-1" }).click();
      await open(page, "Set location", { Region: "eu-north" });
      await confirm(page, "Save");
      await goTo(page, "Capacity");
      await expect(statOf(page, "Delivered now")).toContainText("8 GPUs");
      // The period is 30 days, but the fleet is minutes old.
      await expect(page.getByRole("img", { name: "GPUs in each hour" })).toBeVisible();
      await page.getByLabel("Group by").selectOption("region");
      await expect(rowOf(page, "Groups", /^eu-north/)).toBeVisible();
      await page.getByLabel("Group by").selectOption("org");
      await press(page, `Show ${name}`);
      await expect(statOf(page, "Active now")).toContainText("2 GPUs");
      await expect(rowOf(page, "GPU-hours by reason", /^Paid/)).toContainText("was billed");
      await expectPresentable(page, "operator-capacity-customer");
      expect(String(await downloaded(page, "Download CSV"))).toContain(name);
      await openTab(page, "Reconciliation");
      await open(page, "Run now");
      await confirm(page, "Run");
      await expect(rowOf(page, "Reconciliations", /just now/).first()).toContainText("Agrees");
    });
  } finally {
    await demo.operator("DELETE", `leases/${id}`);
  }
});

test("support staff see the money, and are offered no way to change it", async ({ page, demo }) => {
  await signInStaff(page, demo, "support");
  await page.goto(`${demo.operatorUrl}/customers/${demo.tenants[0].org}?tab=billing`);
  await expect(page.getByText("Prepaid")).toBeVisible();
  await expect(page.getByRole("tabpanel").getByRole("button")).toHaveCount(0);
  await expect(page.getByRole("link", { name: /^(Economics|Imports)$/ })).toHaveCount(0);
  await page.goto(`${demo.operatorUrl}/billing?tab=settings`);
  await expect(page.getByText("Invoices are from")).toBeVisible();
  await expect(page.getByRole("tabpanel").getByRole("button")).toHaveCount(0);
});
