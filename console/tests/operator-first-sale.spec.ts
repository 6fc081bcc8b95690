// An empty install is taken to its first sale, with a real agent over simulated GPUs.
import { execFileSync } from "node:child_process";
import { expect } from "./support/fixtures";
import { test } from "./support/host";
import { expectPresentable } from "./support/looks";
import { PASSWORD } from "./support/people";
import { programPath } from "./support/program";
import { confirm, goTo, press } from "./support/steps";

test("the guide leads from an empty install to the first sale", async ({
  page,
  install,
  image,
  joinHost,
  anotherPage,
}) => {
  await install.start(`fleet = { sell_simulated = true, report_every = "500ms" }`);
  const dialog = page.getByRole("dialog");
  const nextStep = page.locator("[aria-current=step]");

  await test.step("the first sign-in", async () => {
    const env = {
      SUBLET_OPERATOR_URL: install.operatorUrl,
      SUBLET_OPERATOR_KEY: install.operatorKey,
    };
    const invite = ["admin", "staff", "invite", "grace@example.com", "--role", "admin"];
    const printed = execFileSync(programPath(), invite, { env, encoding: "utf8", stdio: "pipe" });
    await page.goto(/http\S+/.exec(printed)?.[0] ?? printed);
    await page.getByLabel("Your name").fill("First Admin");
    await page.getByLabel("Password", { exact: true }).fill(PASSWORD);
    await press(page, "Accept invitation");
    await expect(nextStep).toContainText("Name your cloud");
    await expectPresentable(page, "operator-guide");
  });

  await test.step("the brand", async () => {
    await nextStep.getByRole("link", { name: "Set up brand" }).click();
    await page.getByLabel("Name", { exact: true }).fill("Northwind GPU");
    await press(page, "Save brand");
    await expect(page).toHaveTitle(/Northwind GPU/);
    await goTo(page, "Overview");
  });

  await test.step("a node", async () => {
    await expect(nextStep).toContainText("Add a GPU node");
    await press(page, "Add node");
    await dialog.getByLabel("Node name").fill("gpu-1");
    await press(page, "Make the join command");
    const command = await dialog.getByText("sublet agent --join").innerText();
    await joinHost(/--join (\S+)/.exec(command)?.[1] ?? command);
    await expect(dialog).toContainText("gpu-1 has joined with 8 GPUs. It is on sale.");
    await confirm(page, "Done");
  });

  await test.step("an offer", async () => {
    await expect(nextStep).toContainText("Put an offer on sale");
    await press(page, "New offer");
    await dialog.getByLabel("Name").fill("Not A Slug");
    await dialog.getByLabel("GPU model").fill("H100");
    await dialog.getByLabel("Price per GPU-hour").fill("2.40");
    await dialog.getByLabel("Disk per GPU").fill("1");
    await press(page, "Put on sale");
    await expect(dialog.getByLabel("Name")).toHaveAttribute("aria-invalid", "true");
    await expect(dialog.getByLabel("Name")).toBeFocused();
    await page.keyboard.press("Control+A");
    await page.keyboard.type("h100\n");
    await expect(nextStep).toContainText("Bring in a customer");
  });

  const customer = await anotherPage();
  await test.step("a customer with credit", async () => {
    await press(page, "New customer");
    await dialog.getByLabel("Organisation").fill("Acme");
    await press(page, "Create customer");
    await press(page, "Invite");
    await dialog.getByLabel("Email").fill("ada@example.com");
    await press(page, "Send invitation");
    await customer.goto(await dialog.getByText("/invitation#").innerText());
    await confirm(page, "Done");
    await press(page, "Add credit");
    await dialog.getByLabel("Amount").fill("50");
    await press(page, "Post credit");
    await expect(page.getByText("$50.00", { exact: true })).toBeVisible();
  });

  await test.step("the sale", async () => {
    await customer.getByLabel("Your name").fill("First Customer");
    await customer.getByLabel("Password", { exact: true }).fill(PASSWORD);
    await press(customer, "Accept invitation");
    await customer.waitForURL("**/overview");
    await customer.goto(`${install.url}/launch`);
    await customer.getByRole("radio", { name: "Any image" }).click();
    await customer.getByLabel("Image name").fill(image);
    await customer.getByLabel("Name", { exact: true }).fill("first");
    await press(customer, "Launch");
    await goTo(page, "Overview");
    await expect(page.getByText("You have made your first sale")).toBeVisible({ timeout: 90_000 });
    await expect(page.getByText("$2.40", { exact: true })).toBeVisible();
    await press(page, "Dismiss guide");
    await expect(page.getByRole("list", { name: "Steps" })).toBeHidden();
  });

  await test.step("the map shows its holder, and it is invoiced", async () => {
    await goTo(page, "Fleet map");
    await page.getByRole("gridcell", { name: "Acme holds 8 of 8 eighths" }).click();
    await dialog.getByRole("link", { name: "first" }).click();
    await expect
      .poll(async () => (await install.operator("GET", "leases")).items[0].billed_seconds)
      .toBeGreaterThan(0);
    await press(page, "Terminate");
    await confirm(page, "Terminate");
    await expect(page.getByText("Ended", { exact: true }).first()).toBeVisible();
    await goTo(page, "Invoices");
    await press(page, "Issue invoice");
    await dialog.getByLabel("Customer", { exact: true }).fill("ac");
    await page.getByRole("option", { name: "Acme" }).click();
    await press(page, "Issue");
    await expect(page.getByRole("article")).toContainText("Northwind GPU");
    await expect(page.getByRole("article")).toContainText("first");
  });
});
