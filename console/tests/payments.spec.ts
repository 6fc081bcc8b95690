// Paying by card, running out of credit, and coming back from it.
import type { Page } from "@playwright/test";
import { joinWords } from "../src/forms/parsing";
import { Demo } from "./support/cloud";
import { expect, test as base } from "./support/fixtures";
import { expectPresentable } from "./support/looks";
import { signInCustomer } from "./support/people";
import { confirm, expectScreen, expectState, goTo, press } from "./support/steps";
import { FakeStripe } from "./support/stripe";

const test = base.extend<{ shop: { cloud: Demo; stripe: FakeStripe } }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern.
  shop: async ({}, use) => {
    const cloud = await Demo.make();
    const stripe = new FakeStripe(cloud.url);
    try {
      await cloud.start(`${await stripe.start()}\nbilling.least_credit = "1s"`);
      await use({ cloud, stripe });
    } finally {
      stripe.stop();
      await cloud.remove();
    }
  },
});

async function checkOut(page: Page, dollars: number) {
  await page.getByLabel("Amount").fill(String(dollars));
  await press(page, "Pay by card");
  await expectScreen(page, `${100 * dollars} usd`);
}

test("a tenant tops up, runs out, is stopped, pays and resumes", async ({ page, shop }) => {
  const { cloud, stripe } = shop;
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
