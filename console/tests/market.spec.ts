// A supplier's way from signing up to being paid, with a real agent over simulated GPUs.
import { execFileSync } from "node:child_process";
import { expect } from "./support/fixtures";
import { test } from "./support/host";
import { expectPresentable } from "./support/looks";
import { signInCustomer } from "./support/people";
import { programPath } from "./support/program";
import {
  confirm,
  expectScreen,
  expectState,
  fillSignUp,
  goTo,
  press,
  rowsOf,
} from "./support/steps";

const SETTINGS = `
  fleet = { sell_simulated = true, report_every = "500ms" }
  market = { hold = "0s", minimum_payout = "0.01", least_notice = "1s", probe_every = "1s" }`;

test("a supplier joins, lists a node, is rented from and checks its payout", async ({
  page,
  install,
  image,
  joinHost,
  anotherPage,
}) => {
  await install.start(SETTINGS);
  const dialog = page.getByRole("dialog");

  await test.step("signs up, applies and is approved", async () => {
    await page.goto(`${install.url}/sign-up`);
    await fillSignUp(page, "sam@example.com", "basement");
    await press(page, "Create account");
    await page.goto(await install.mailedLink("sam@example.com", "/verify"));
    await expectScreen(page, "Overview");
    await install.operator("POST", "organisations/basement/approve");
    await goTo(page, "Supplier");
    await expect(page.getByText("15% of what buyers are charged")).toBeVisible();
    await page.getByLabel("Supplier name").fill("Basement GPUs");
    await page.getByLabel("Account holder").fill("Basement GPUs Ltd");
    await page.getByLabel("IBAN or account number").fill("GB82WEST12345698765432");
    await press(page, "Apply");
    await expectState(page, "Pending");
    await expectPresentable(page, "supplier-pending", "light");
    await install.operator("PATCH", "suppliers/basement", { state: "approved" });
    await page.reload();
    await expectState(page, "Approved");
  });

  await test.step("joins a node with the command that is shown", async () => {
    await press(page, "Add node");
    await dialog.getByLabel("Name", { exact: true }).fill("rig-1");
    await dialog.getByLabel("Region").fill("eu-west");
    await dialog.getByLabel("GPU model").fill("H100");
    await dialog.getByLabel("Number of GPUs").fill("8");
    await dialog.getByText("Claimed speeds").click();
    await dialog.getByLabel("Download").fill("10");
    await expectPresentable(page, "supplier-add-node", "light");
    await press(page, "Make the join command");
    const command = await dialog.getByText("sublet agent --join").innerText();
    await confirm(page, "Done");
    await expectState(page, "Not joined");
    await joinHost(/--join (\S+)/.exec(command)?.[1] ?? command);
  });

  await test.step("passes verification, and lists it", async () => {
    await expectState(page, "Not listed");
    await expect(rowsOf(page, "Figures").filter({ hasText: "Download" })).toHaveText(
      /\d\sMbit\/s10\sMbit\/s$/,
    );
    await press(page, "List for sale");
    // At this price, a second is worth paying out.
    await dialog.getByLabel("Price per GPU-hour").fill("90");
    await dialog.getByLabel("Floor per GPU-hour").fill("30");
    await confirm(page, "List");
    await expectState(page, "On sale");
    await expectPresentable(page, "supplier-node");
    await press(page, "Change listing");
    await expect(dialog).toContainText("For H100, the market suggests $90.00");
    await expectPresentable(page, "supplier-listing", "light");
    await confirm(page, "Cancel");
  });

  const buyer = await anotherPage();
  const { api } = await signInCustomer(buyer, install, { credit: "5000" });
  await test.step("another customer finds it on the market", async () => {
    await buyer.goto(`${install.url}/market`);
    const listings = rowsOf(buyer, "Listings");
    await expect(listings).toHaveText(/Basement GPUs Third party.*claims\s10.*\$90\.00/);
    await buyer.getByText("More filters").click();
    await expectPresentable(buyer, "market");
    await buyer.getByLabel("The operator’s hosts only").check();
    await expect(buyer.getByText("No listing matches these filters")).toBeVisible();
    await buyer.getByLabel("The operator’s hosts only").uncheck();
    await buyer.getByLabel("Term").selectOption("interruptible");
    await expect(listings).toContainText("Floor $30.00");
    await buyer.getByLabel("Term").selectOption("on_demand");
    await expect(listings).toContainText("$90.00");
  });

  await test.step("rents it, warned of who can read it, and terminates", async () => {
    const warning = buyer.getByRole("note", { name: /belongs to Basement GPUs/ });
    await buyer.getByRole("link", { name: /^Rent .* from Basement GPUs/ }).click();
    await expect(warning).toContainText("can read everything");
    await buyer.getByLabel("Number of GPUs").selectOption("2");
    await buyer.getByRole("radio", { name: "Any image" }).check();
    await buyer.getByLabel("Image name").fill(image);
    await expect(buyer.getByRole("status", { name: "Cost" })).toHaveText("$180.00 per hour");
    await expectPresentable(buyer, "market-rent", "phone");
    await press(buyer, "Rent");
    await expectState(buyer, "Active");
    await expect(warning).toContainText("can read everything");
    await expectPresentable(buyer, "market-lease", "light");
    await expect
      .poll(async () => (await api("GET", "leases")).items[0].billed_seconds)
      .toBeGreaterThan(0);
    await press(buyer, "Terminate");
    await confirm(buyer, "Terminate");
    await expectState(buyer, "Ended");
  });

  await test.step("withdraws the node", async () => {
    await press(page, "Withdraw");
    await confirm(page, "Withdraw");
    await expectState(page, "Not listed");
  });

  await test.step("is paid, with a statement that can be checked offline", async () => {
    await goTo(page, "Supplier");
    await expect(rowsOf(page, "Nodes")).toContainText("rig-1");
    await page.getByRole("tab", { name: "Earnings" }).click();
    await expect(rowsOf(page, "Earnings").first()).toContainText(/rig-1.*2 × \$90\.00.*15%/);
    await expectPresentable(page, "supplier-earnings", "phone");
    const run = await install.operator("POST", "payout-runs", {});
    expect(run.payouts).toBe(1);
    await page.getByRole("tab", { name: "Payouts" }).click();
    await page.getByRole("link", { name: "Payout 1" }).click();
    await expect(rowsOf(page, "Lines")).toContainText(`$${Number(run.total).toFixed(2)}`);
    await expectPresentable(page, "supplier-payout", "light");
    const saving = page.waitForEvent("download");
    await press(page, "Download evidence");
    execFileSync(programPath(), ["payout", "verify", await (await saving).path()], {
      stdio: "pipe",
    });
  });
});
