// Paying by card, running out of credit, and coming back from it.
import type { Page } from "@playwright/test";
import { joinWords } from "../src/forms/parsing";
import { Demo } from "./support/cloud";
import { expect, test as base } from "./support/fixtures";
import { expectPresentable } from "./support/looks";
import { signInCustomer } from "./support/people";
import { confirm, expectScreen, expectState, goTo, press } from "./support/steps";
import { FakeStripe } from "./support/stripe";

const test = base.extend<{ stripe: FakeStripe; cloud: Demo }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern.
  stripe: async ({}, use) => {
    const stripe = new FakeStripe();
    await use(stripe);
    stripe.stop();
  },

  cloud: async ({ stripe }, use) => {
    const cloud = await Demo.make();
    try {
      await cloud.start(`${await stripe.start(cloud.url)}\nbilling.least_credit = "1s"`);
      await use(cloud);
    } finally {
      await cloud.remove();
    }
  },
});

async function checkOut(page: Page, dollars: number) {
  await page.getByLabel("Amount").fill(String(dollars));
  await press(page, "Pay by card");
  await expectScreen(page, `${100 * dollars} usd`);
}

test("a tenant tops up, runs out, is stopped, pays and resumes", async ({
  page,
  cloud,
  stripe,
}) => {
  // A dollar a second.
  await cloud.operator("PATCH", "offers/h100", {
    price_per_gpu_hour: "3600",
    confirm_prices: true,
  });
  await cloud.operator("PUT", "seller", {
    details: {},
    bank_details: "Example Bank\nIBAN GB33 BUKB 2020 1555 5555 55",
  });
  await signInCustomer(page, cloud);
  const notice = (words: string) => page.getByRole("status").filter({ hasText: words });
  const payments = page.getByRole("table", { name: "Payments" });

  await test.step("is told of bad amounts, and can leave Checkout and go back", async () => {
    await page.goto(`${cloud.url}/overview`);
    await page.getByRole("link", { name: "Add credit" }).first().click();
    await expect(page.getByText("IBAN GB33")).toBeVisible();
    const amount = page.getByLabel("Amount");
    for (const [typed, message] of [
      ["ten", /Enter an amount/],
      ["0", /more than zero/],
      ["1", /5\.00/],
    ] as const) {
      await amount.fill(typed);
      await press(page, "Pay by card");
      await expect(amount).toHaveAccessibleDescription(message);
      await expect(amount).toHaveValue(typed);
    }
    await checkOut(page, 5);
    await page.getByRole("link", { name: "Back" }).click();
    await expect(payments).toContainText("Pending");
    await page.getByRole("link", { name: "Finish paying" }).click();
  });

  await test.step("has credit only once the webhook has come", async () => {
    stripe.delaysWebhooks = true;
    await press(page, "Pay");
    await expect(notice("Waiting for Stripe")).toBeVisible();
    await expect(page.getByRole("link", { name: "Credit: $0.00" })).toBeVisible();
    stripe.delaysWebhooks = false;
    await stripe.deliver();
    await expect(notice("Payment received")).toContainText("$5.00");
    await expect(page.getByRole("link", { name: "Credit: $5.00" })).toBeVisible();
  });

  await test.step("launches, runs out, and sees why the pod stopped", async () => {
    const script = "cat /note || echo written by the first run >/note; sleep 999";
    await goTo(page, "Launch");
    await page.getByRole("radio", { name: "Any image" }).check();
    await page.getByLabel("Image name").fill(cloud.image);
    await page.getByText("Advanced").click();
    await page.getByLabel("Command", { exact: true }).fill(joinWords(["sh", "-c", script]));
    await expect(page.getByText("credit lasts about 5 s")).toBeVisible();
    await press(page, "Launch");
    await expectState(page, "Stopped");
    await expect(notice("Stopped, because the credit ran out")).toBeVisible();
    await expect(notice("Credit has run out")).toContainText(/kept for \d+ days/);
    await expect(page.getByRole("log")).toContainText("No such file");
    await expectPresentable(page, "out-of-credit");
    await press(page, "Start");
    await page.getByRole("dialog").getByRole("button", { name: "Start", exact: true }).click();
    await expect(page.getByRole("dialog").getByRole("link", { name: "Pay in" })).toBeVisible();
    await press(page, "Cancel");
  });

  await test.step("can still start it to copy its data out", async () => {
    await press(page, "Start for export");
    await confirm(page, "Start for export");
    await expect(notice("Running for export")).toBeVisible();
    await press(page, "Stop");
    await confirm(page, "Stop");
    await expectState(page, "Stopped");
  });

  await test.step("pays again, and finds its file", async () => {
    const lease = page.url();
    await notice("Credit has run out").getByRole("link", { name: "Add credit" }).click();
    await checkOut(page, 900);
    await press(page, "Pay");
    await expect(notice("Payment received")).toContainText("$900.00");
    await expect(notice("Credit has run out")).toBeHidden();
    // The first payment's event has now come twice.
    await expect(page.getByText("Wallet").locator("..")).toContainText("$905.00");
    await expectPresentable(page, "paid");

    await page.goto(lease);
    await press(page, "Start");
    await confirm(page, "Start");
    await expectState(page, "Active");
    await page.getByRole("tab", { name: "Logs" }).click();
    await expect(page.getByRole("log")).toContainText("written by the first run");
    await expect(notice("Credit is low")).toBeVisible();
  });
});

test("a postpaid customer pays an overdue invoice, and has its limit back", async ({
  page,
  install,
  stripe,
}) => {
  await install.start(`${await stripe.start(install.url)}\nbilling.overdue_grace = "0s"`);
  const { org } = await signInCustomer(page, install, { role: "billing" });
  const staff = (method: string, path: string, body: object) =>
    install.operator(method, `organisations/${org}/${path}`, body);
  await staff("PATCH", "contract", { mode: "postpaid", credit_limit: "2000", due_days: 0 });
  const transfer = await staff("POST", "payments", { amount: "50", reference: "Wire 1" });
  await install.operator("POST", `payments/${transfer.id}/refunds`, { amount: "20" });
  await staff("POST", "fees", { description: "Migration", amount: "400" });
  const invoice = await install.operator("POST", "invoices", { org });
  const banner = page.getByRole("status").filter({ hasText: "An invoice is overdue" });

  await page.goto(`${install.url}/invoices/${invoice.id}`);
  await expectState(page, "Overdue");
  // The server looks for arrears four times a minute.
  await expect(banner).toBeVisible({ timeout: 60_000 });
  await page.getByRole("link", { name: "Pay", exact: true }).click();
  await expect(page.getByLabel("Amount")).toHaveValue("370.00");
  await expect(page.getByRole("table", { name: "Payments" })).toContainText("$20.00 refunded");
  await expect(page.getByText("Plus a credit limit")).toBeHidden();
  await expectPresentable(page, "overdue");
  await press(page, "Pay by card");
  await expectScreen(page, "37000 usd");
  await press(page, "Pay");
  await expect(page.getByText("Plus a credit limit of $2,000.00")).toBeVisible();
  await expect(banner).toBeHidden();
  await goTo(page, "Invoices");
  await expect(page.getByRole("table", { name: "Invoices" })).toContainText("Paid");
  await expectPresentable(page, "invoices-paid");
});
