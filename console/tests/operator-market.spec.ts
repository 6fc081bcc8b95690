// Suppliers, payouts, federation and the market's figures, on a demo with a simulated past.
import type { Page } from "@playwright/test";
import { readFileSync } from "node:fs";
import { Demo } from "./support/cloud";
import { expect, test } from "./support/fixtures";
import { expectPresentable } from "./support/looks";
import { signInCustomer, signInStaff } from "./support/people";
import { confirm, expectScreen, goTo, press, rowsOf } from "./support/steps";

let demo: Demo;

test.beforeAll(async () => {
  demo = await Demo.make();
  await demo.start("", 1, 30);
});

test.afterAll(() => demo.remove());

async function download(page: Page, button: string | RegExp): Promise<string> {
  const saved = page.waitForEvent("download");
  await page.getByRole("button", { name: button }).first().click();
  return readFileSync(await (await saved).path(), "utf8");
}

test("the market's figures are drawn, narrowed and downloaded", async ({ page }) => {
  await signInStaff(page, demo);
  await page.goto(`${demo.operatorUrl}/market`);
  for (const tab of ["Growth", "Revenue", "Retention", "Unit economics", "Health"]) {
    await page.getByRole("tab", { name: tab }).click();
    await expect(page.getByRole("tabpanel", { name: tab }).locator("canvas").first()).toBeVisible();
    await expectPresentable(page, `market-${tab.split(" ")[0].toLowerCase()}`, "phone");
  }

  const whole = await download(page, "Download CSV");
  await page.getByLabel("GPU model", { exact: true }).selectOption({ index: 1 });
  expect(await download(page, "Download CSV")).not.toBe(whole);

  await page.getByRole("tab", { name: "Growth" }).click();
  await page.getByLabel("Weeks", { exact: true }).selectOption("4");
  await page.getByText("Table", { exact: true }).first().click();
  await expect(page.getByRole("table").first().locator("tbody tr")).toHaveCount(4);

  await page.getByRole("tab", { name: "Unit economics" }).click();
  await press(page, "Record spend");
  await page.getByLabel("Amount").fill("1234.50");
  await confirm(page, "Save");
  await expect(page.getByRole("table", { name: "Acquisition spend" })).toContainText("$1,234.50");
});

test("an applicant is approved, given a rate and suspended", async ({ page, anotherPage }) => {
  const { api } = await signInCustomer(await anotherPage(), demo);
  const payee = { name: "Attic Compute Ltd", account: "GB82WEST12345698765432" };
  await api("PUT", "supplier", { name: "attic-compute", payee });
  await signInStaff(page, demo);
  await page.goto(demo.operatorUrl);
  await page.getByRole("link", { name: /suppliers? awaiting approval/ }).click();
  const first = rowsOf(page, "Suppliers").first();
  await expect(first).toContainText("attic-compute");
  await expectPresentable(page, "suppliers", "light");
  await press(page, "Approve attic-compute");
  await confirm(page, "Approve");
  const claimed = { gpu_model: "RTX 4090", gpus: 2, disk_mb_per_s: 900 };
  await api("POST", "supplied-nodes", { name: "loft", region: "leeds", claimed });
  await page.getByRole("link", { name: "attic-compute" }).click();
  await expectPresentable(page, "supplier", "phone");
  await press(page, "Details of loft");
  await expect(rowsOf(page, "Figures").filter({ hasText: "Disk" })).toContainText("900");
  await page.keyboard.press("Escape");
  await press(page, "Change take rate");
  await page.getByLabel("Take rate", { exact: true }).fill("12.5");
  await confirm(page, "Save");
  expect(await api("GET", "supplier")).toMatchObject({ state: "approved", take_rate: "12.5" });

  await press(page, "Suspend");
  await page.getByLabel("Reason").fill("The account holder is not the company.");
  await confirm(page, "Suspend");
  await expect(page.getByText("The account holder is not the company.")).toBeVisible();
});

test("a payout leads to its bank file, its evidence and its supplier", async ({ page }) => {
  await signInStaff(page, demo);
  await page.goto(`${demo.operatorUrl}/suppliers?tab=payouts`);
  const bankFile = await download(page, /^Bank file/);
  await expectPresentable(page, "payouts", "light");
  const [payout] = (await demo.operator("GET", "payouts?newest_first=true")).items;
  expect(bankFile).toContain(payout.payee.account);
  await rowsOf(page, "Statements").getByRole("link").first().click();
  await expectScreen(page, `Payout ${payout.number}`);
  await expectPresentable(page, "payout", "phone");
  expect(JSON.parse(await download(page, "Download evidence")).payout.id).toBe(payout.id);

  await page.getByRole("link", { name: payout.supplier }).click();
  await expectScreen(page, payout.supplier);
  await expect(rowsOf(page, "Statements").first()).toContainText(`Payout ${payout.number}`);
});

test("a partner's key lets another cloud add this one as a source", async ({
  page,
  install,
  anotherPage,
}) => {
  await signInStaff(page, demo);
  await page.goto(demo.operatorUrl);
  await goTo(page, "Federation");
  await press(page, "Add partner");
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Name").fill("harbour-cloud");
  await dialog.getByLabel("Offer").selectOption("h100");
  await dialog.getByLabel("Region").fill("default");
  await dialog.getByLabel("Floor").fill("1.20");
  await dialog.getByLabel("GPUs at once").fill("4");
  await expectPresentable(page, "new-partner", "light");
  await dialog.getByRole("button", { name: "Add partner" }).click();
  await expect(dialog).toContainText("It is not shown again.");
  const key = await dialog.locator("code").first().innerText();
  await confirm(page, "Done");
  await press(page, "Change harbour-cloud");
  await dialog.getByLabel("Floor").fill("1.35");
  await confirm(page, "Save");
  await expect(rowsOf(page, "Partners").filter({ hasText: "harbour-cloud" })).toContainText(
    "$1.35",
  );

  await install.start();
  const buyer = await anotherPage();
  await signInStaff(buyer, install);
  await buyer.goto(`${install.operatorUrl}/federation?tab=sources`);
  await press(buyer, "Add source");
  await buyer.getByLabel("Name").fill("the-demo");
  await buyer.getByLabel("URL").fill(demo.url);
  await buyer.getByLabel("Key", { exact: true }).fill(key);
  await buyer.getByLabel("Markup").fill("20");
  await confirm(buyer, "Add source");
  await expect(buyer.getByText("$1.35 a GPU-hour")).toBeVisible();
  await expectPresentable(buyer, "sources", "phone");
  await buyer.goto(`${install.operatorUrl}/suppliers?tab=nodes`);
  await rowsOf(buyer, "Supplied nodes").getByRole("link", { name: "the-demo" }).click();
  await expectScreen(buyer, "Federation");
});
