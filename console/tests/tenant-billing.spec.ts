// Terms, budgets, invoices and disputes, as a customer meets them.
import type { Locator, Page } from "@playwright/test";
import { readFileSync } from "node:fs";
import { costOfTerm, extrasPerHour } from "../src/billing/costs";
import { roundUp } from "../src/format/decimal";
import { expect, test } from "./support/fixtures";
import { expectPresentable } from "./support/looks";
import { signInCustomer } from "./support/people";
import { confirm, expectScreen, expectState, goTo, press } from "./support/steps";

const DAY_MS = 86_400_000;
const daysOn = (days: number) => new Date(Date.now() + days * DAY_MS).toISOString();

async function saved(page: Page, control: Locator): Promise<string> {
  const saving = page.waitForEvent("download");
  await control.click();
  return readFileSync(await (await saving).path(), "utf8");
}

/** The value beside a name, in a list of facts or of sums. */
function valueOf(page: Page, name: string): Locator {
  return page.locator("dt", { hasText: new RegExp(`^${name}`) }).locator("+ dd");
}

test("a customer orders a term, extends it and ends it early", async ({ page, demo }) => {
  const { org } = await signInCustomer(page, demo, { credit: "100" });
  await demo.operator("POST", "offers", {
    id: "h100-pairs",
    gpu_model: "H100",
    price_per_gpu_hour: "2.20",
    terms: [
      { term: "days_3", price_per_gpu_hour: "2" },
      { term: "days_7", price_per_gpu_hour: "1.80" },
      { term: "monthly", price_per_gpu_hour: "1.50" },
    ],
    meters: [{ meter: "egress", price: "0.05", unit: "GB", included: 100 }],
    setup_fee: { description: "Onboarding", amount: "50" },
    lot: 2,
    terms_only: true,
    early_end: "50",
    private_to: org,
    pilot: { ends_at: daysOn(60), spend_cap: "5000" },
  });
  const cost = page.getByRole("status", { name: "Cost" });

  await test.step("reads its private offer", async () => {
    await page.goto(demo.url);
    await expectScreen(page, "GPUs, on demand or reserved");
    const offer = page.getByRole("listitem").filter({ hasText: "h100-pairs" });
    for (const words of ["Pilot", "lots of 2", "$1.80", "100 GB", "$50.00", "$5,000.00", "50%"]) {
      await expect(offer).toContainText(words);
    }
    await expectPresentable(page, "storefront-terms");
    await page.getByRole("link", { name: "Launch h100-pairs" }).click();
  });

  await test.step("sees the whole cost, and orders once it has the credit", async () => {
    await page.getByRole("radio", { name: "Any image" }).check();
    await page.getByLabel("Image name").fill(demo.image);
    const gpus = page.getByLabel("Number of GPUs");
    await gpus.fill("3");
    await press(page, "Launch");
    await expect(gpus).toHaveAccessibleDescription(/multiple of 2/);
    await gpus.fill("2");
    await page.getByLabel("Renew automatically").check();
    await expect(cost).toContainText("$288.00 for 3 days");
    await expect(page.getByRole("note")).toContainText("You are $238.00 short");
    await expectPresentable(page, "launch-term");
    await press(page, "Launch");
    await expect(page.getByRole("alert").getByRole("link", { name: "Pay in" })).toBeVisible();
    await demo.operator("POST", `organisations/${org}/credits`, { amount: "1900" });
    await press(page, "Launch");
    await expectState(page, "Active");
  });

  await test.step("turns renewal off, and extends", async () => {
    await expect(valueOf(page, "Renews")).toContainText("Automatically");
    await page.getByRole("switch", { name: "Renew automatically" }).press("Space");
    await expect(valueOf(page, "Renews")).toHaveText("No");
    await press(page, "Extend");
    await page.getByRole("radio", { name: "7 days" }).check();
    await expect(cost).toContainText("$604.80");
    await expectPresentable(page, "extend");
    await confirm(page, "Extend");
    await expect(valueOf(page, "Ends")).toContainText("in 10 d");
    await expect(valueOf(page, "Held")).toContainText("$892.");
  });

  await test.step("stops, and keeps its GPUs", async () => {
    await press(page, "Stop");
    await confirm(page, "Stop");
    await expectState(page, "Stopped");
    await expect(page.getByText("Its term keeps its GPUs")).toBeVisible();
    await expectPresentable(page, "lease-term");
  });

  await test.step("ends it early, having seen the fee", async () => {
    await press(page, "Terminate");
    await expect(page.getByRole("dialog")).toContainText("ending it now costs $446.");
    await confirm(page, "Terminate");
    await expectState(page, "Ended");
    await goTo(page, "Usage");
    const charges = page.getByRole("table", { name: "Charges" });
    await expect(charges).toContainText("Onboarding");
    await expect(charges).toContainText("$446.");
    const subtotal = await valueOf(page, "Subtotal").innerText();
    await expectPresentable(page, "usage-charges");
    const invoice = await demo.operator("POST", "invoices", { org });
    expect(subtotal).toBe(`$${invoice.subtotal}`);
  });
});

test("a customer abroad gets a reverse-charged invoice, and disputes it", async ({
  page,
  demo,
}) => {
  const { org } = await signInCustomer(page, demo, { role: "billing" });
  const staff = (method: string, path: string, body: object) =>
    demo.operator(method, `organisations/${org}/${path}`, body);
  await demo.operator("PUT", "seller", {
    details: { name: "Example Cloud BV", address: "Voorbeeldstraat 1\nAmsterdam", country: "NL" },
    bank_details: "Example Bank\nIBAN NL91 ABNA 0417 1643 00",
  });
  await demo.operator("POST", "tax-rates", {
    jurisdiction: "GR",
    name: "VAT",
    rate: "24",
    reverse_charge: true,
  });
  await demo.operator("POST", "offers", {
    id: "h100-metered",
    gpu_model: "H100",
    price_per_gpu_hour: "2.40",
    meters: [{ meter: "egress", price: "0.05", unit: "GB", included: 100 }],
    private_to: org,
  });
  await staff("PATCH", "contract", { mode: "postpaid", credit_limit: "2000", due_days: 30 });
  await staff("POST", "credits", { amount: "25", note: "Welcome", expires_at: daysOn(30) });

  await test.step("gives its details, and sees the tax that will apply", async () => {
    await page.goto(`${demo.url}/billing`);
    await expect(page.getByText("each invoice is due 30 days after")).toBeVisible();
    await expect(page.getByRole("table", { name: "Promotional credit" })).toContainText("Welcome");
    await press(page, "Edit billing details");
    await page.getByLabel("Legal name").fill("Παράδειγμα <b>Α.Ε.</b>");
    await page.getByLabel("Address").fill("Οδός Παραδείγματος 1\n105 57 Αθήνα");
    await page.getByLabel("Country").selectOption("Greece");
    await page.getByLabel("Tax id").fill("EL123456789");
    await page.getByLabel("Purchase order").fill("PO-4711");
    await expectPresentable(page, "billing-details");
    await confirm(page, "Save");
    await expect(valueOf(page, "Taxes")).toHaveText("VAT 24% (GR)");
    await staff("PATCH", "contract", { tax_id_checked: true });
    await page.reload();
    await expect(valueOf(page, "Taxes")).toHaveText("VAT 24% (GR), reverse charge");
  });

  await test.step("sets a default budget, and then a project's own", async () => {
    await press(page, "Edit warnings and budgets");
    await page.getByLabel("Warn of low credit").selectOption("3d");
    await page.getByLabel("Default budget").fill("900");
    await confirm(page, "Save");
    await expect(valueOf(page, "Low credit")).toContainText("3 days");

    const to = Math.floor(Date.now() / 1000) * 1000;
    const second = { from: new Date(to - 1000), to: new Date(to) };
    const sent = { id: "a", org, offer: "h100-metered", meter: "egress", quantity: 600e9 };
    await demo.operator("POST", "usage-events", { events: [{ ...sent, ...second }] });
    await staff("POST", "fees", { description: "Migration", amount: "400" });
    await page.getByRole("link", { name: "Each project’s budget" }).click();
    const projects = page.getByRole("table", { name: "Projects" });
    await expect(projects).toContainText("$425.00 of $900.00");
    await press(page, "Set budget");
    const budget = page.getByLabel("Monthly budget");
    await budget.fill("-1");
    await press(page, "Save");
    await expect(budget).toHaveAttribute("aria-invalid", "true");
    await budget.fill("300");
    await confirm(page, "Save");
    await expect(projects).toContainText(/\$425\.00 of \$300\.00.*Reached/);
    await expectPresentable(page, "budgets");
  });

  const invoice = await demo.operator("POST", "invoices", { org });

  await test.step("reads the invoice, and saves it", async () => {
    await goTo(page, "Invoices");
    await expect(page.getByRole("table", { name: "Invoices" })).toContainText("Open");
    await press(page, "Export CSV");
    for (const name of ["Invoice register", "Ledger"]) {
      expect(await saved(page, page.getByRole("button", { name }))).toContain("400");
    }
    await press(page, "Close");

    await page.getByRole("link", { name: `Invoice ${invoice.number}` }).click();
    await expect(valueOf(page, "To$")).toContainText("Παράδειγμα <b>Α.Ε.</b>");
    await expect(valueOf(page, "VAT 24% \\(GR\\), reverse charge")).toHaveText("$0.00");
    await expect(valueOf(page, "Amount due")).toHaveText("$400.00");
    const lines = page.getByRole("list", { name: "Lines" }).getByRole("listitem");
    await expect(lines.first()).toContainText("500 GB at $0.05 per GB, after 100 GB included");
    for (const line of await lines.all()) {
      await line.getByRole("button", { name: /\d events?/ }).click();
      await expect(line.getByRole("table")).toContainText("$");
    }
    await expect(page.getByText(`Please quote invoice ${invoice.number}.`)).toBeVisible();
    await expectPresentable(page, "invoice-events");
    expect(await saved(page, page.getByRole("button", { name: "PDF" }))).toMatch(/^%PDF-/);
    for (const [name, words] of Object.entries({
      CSV: "Migration",
      FOCUS: "BilledCost",
      Evidence: "signature",
    })) {
      await press(page, "Other formats");
      expect(await saved(page, page.getByRole("menuitem", { name }))).toContain(words);
    }
  });

  await test.step("disputes it, and gets a credit note", async () => {
    await press(page, "Dispute");
    await page.getByLabel("What is wrong").fill("The migration was quoted at 300.");
    await confirm(page, "Open dispute");
    await expectState(page, "Disputed");
    await page.getByRole("link", { name: "Read its ticket" }).click();
    await expect(page.getByRole("list", { name: "Conversation" })).toContainText("quoted at 300");

    const correction = { reason: "As quoted", amount: "100" };
    await demo.operator("POST", `invoices/${invoice.id}/credit-notes`, correction);
    await page.goto(`${demo.url}/invoices/${invoice.id}`);
    await expect(valueOf(page, "Amount due")).toHaveText("$300.00");
    await expect(page.getByRole("button", { name: "Dispute" })).toBeHidden();
    const note = page.getByRole("button", { name: "PDF of credit note CN-" });
    expect(await saved(page, note)).toMatch(/^%PDF-/);
    await expectPresentable(page, "invoice-credited");

    await staff("POST", "payments", { amount: "300", reference: "TRANSFER-1" });
    await page.reload();
    await expectState(page, "Paid");
  });
});

test("a closed month agrees with its usage, and marks what came late", async ({
  page,
  install,
}) => {
  await install.start();
  const { org } = await signInCustomer(page, install, { credit: "3" });
  const meters = [{ meter: "egress", price: "0.05", unit: "GB" }];
  await install.operator("POST", "offers", {
    id: "a",
    gpu_model: "A",
    price_per_gpu_hour: "1",
    meters,
  });
  const today = new Date();
  const events = [1, 2].map((ago) => {
    const day = (date: number) =>
      new Date(Date.UTC(today.getUTCFullYear(), today.getUTCMonth() - ago, date));
    return {
      id: String(ago),
      org,
      offer: "a",
      meter: "egress",
      quantity: ago * 100e9,
      from: day(10),
      to: day(11),
    };
  });
  await install.operator("POST", "usage-events", { events });
  await install.operator("POST", "closes", {});

  await page.goto(`${install.url}/usage`);
  await page.getByLabel("Period").selectOption("Last month");
  await expect(valueOf(page, "Subtotal")).toHaveText("$5.00");
  await goTo(page, "Invoices");
  await page.getByRole("link", { name: "Invoice 1" }).click();
  const lines = page.getByRole("list", { name: "Lines" }).getByRole("listitem");
  await expect(lines.filter({ hasText: "Late" })).toContainText("$10.00");
  await expect(lines.filter({ hasNotText: "Late" })).toContainText("$5.00");
  await expect(valueOf(page, "Paid from credit")).toHaveText("-$3.00");
  await expect(valueOf(page, "Amount due")).toHaveText("$12.00");
});

test("a term's cost is exact, at the ends of months too", () => {
  const month = { term: "monthly", price_per_gpu_hour: "0.1" } as const;
  const from = (day: string) =>
    costOfTerm(month, { gpus: 0.375, extrasPerHour: "0" }, Date.parse(day));
  expect(["2027-01-15", "2027-01-31", "2028-01-31", "2027-12-31"].map(from)).toEqual([
    "27.9",
    "25.2",
    "26.1",
    "27.9",
  ]);
  const has = { cpu_millis: 2500, memory_bytes: 2 ** 32, disk_bytes: 730 * 2 ** 30 };
  const meters = [
    { meter: "vcpu", price: "0.02", unit: "", included: null },
    { meter: "storage", price: "0.1", unit: "", included: null },
    { meter: "ram", price: "9", unit: "", included: 1 },
  ] as const;
  expect(extrasPerHour([...meters], has)).toBe("0.15");
  expect([roundUp("9.001", 2), roundUp("10", 2), roundUp("9.1", 0)]).toEqual([
    "9.01",
    "10.00",
    "10",
  ]);
});
