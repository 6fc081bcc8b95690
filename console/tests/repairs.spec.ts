// Faults, repairs, outages and credits, on a demo with a simulated past.
import { Demo, type Json } from "./support/cloud";
import { expect, test } from "./support/fixtures";
import { expectPresentable } from "./support/looks";
import { signInCustomer, signInStaff } from "./support/people";
import { confirm, expectState, goTo, press, rowsOf } from "./support/steps";

let demo: Demo;

test.beforeAll(async () => {
  demo = await Demo.make();
  await demo.start("", 1, 20);
});

test.afterAll(() => demo.remove());

test("the simulated past is labelled and measured", async ({ page }) => {
  await signInStaff(page, demo);
  await page.goto(`${demo.operatorUrl}/operations`);
  await expect(page.getByRole("note")).toContainText("Simulated history.");
  await expect(page.getByRole("list", { name: "Outages by cause" })).toContainText("Counts");
  await expectPresentable(page, "operations");
  await page.getByLabel("To", { exact: true }).fill("2001-01-31");
  await page.getByLabel("From", { exact: true }).fill("2001-01-01");
  await expect(page.getByText("No outages in this period")).toBeVisible();
});

test("a GPU falls off the bus, is repaired, and its outage earns a credit", async ({
  page: staff,
  anotherPage,
}) => {
  const page = await anotherPage();
  await signInStaff(staff, demo);
  const { org, api } = await signInCustomer(page, demo, { credit: "100" });
  const readLease = (): Promise<Json> => api("GET", `leases/${page.url().split("/").at(-1)}`);

  await test.step("staff give the offer a service level", async () => {
    await staff.goto(`${demo.operatorUrl}/offers`);
    await press(staff, "Change h100");
    const objective = staff.getByLabel("Objective");
    if (!(await objective.isVisible())) await staff.getByText("Credits for outages").click();
    await objective.fill("100");
    await staff.getByLabel("Credit", { exact: true }).fill("1000");
    await staff.getByLabel("Cap", { exact: true }).fill("50");
    await confirm(staff, "Save");
  });

  await test.step("the customer launches, and gets a receipt", async () => {
    await page.goto(`${demo.url}/launch?offer=h100`);
    await expect(page.getByText("100% of each month")).toBeVisible();
    await page.getByText("Advanced").click();
    await page.getByLabel("After a hardware fault").selectOption("replace");
    await page.getByRole("main").getByRole("button", { name: "Launch", exact: true }).click();
    await expectState(page, "Active");
    await expect(page.getByRole("heading", { name: "Hand-over receipt" })).toBeVisible();
    await expect(page.getByLabel("After a hardware fault")).toHaveValue("replace");
    await page.getByLabel("After a hardware fault").selectOption("wait");
    await expect(page.getByLabel("After a hardware fault")).toHaveValue("wait");
    await expect.poll(async () => (await readLease()).billed_seconds).toBeGreaterThan(0);
  });

  const lease = await readLease();
  demo.fault(lease.gpus[0].uuid, "--xid", "79");

  await test.step("staff hurry the repair on", async () => {
    await expectState(page, "Impaired");
    await expect(rowsOf(page, "Outages")).toContainText([/GPU fault.*Ongoing.*Counts/]);
    await staff.goto(`${demo.operatorUrl}/repairs?node=demo-1`);
    await staff.getByRole("link", { name: "GPU of demo-1" }).click();
    await expect(rowsOf(staff, "Faults").filter({ hasText: "Xid 79" })).toBeVisible();
    await expect(staff.getByText("to save their work")).toBeVisible();
    await expect(staff.getByRole("link", { name: lease.name })).toBeVisible();
    await expectPresentable(staff, "repair");
    await press(staff, "Proceed");
    await confirm(staff, "Proceed");
    await expectState(staff, "Repaired");
    await expect(staff.getByRole("heading", { name: "Latest validation" })).toBeVisible();
    const saved = staff.waitForEvent("download");
    await press(staff, "Bundle");
    expect((await saved).suggestedFilename()).toMatch(/\.txt$/);
  });

  await test.step("the customer sees the credit, on the lease and on the invoice", async () => {
    await expectState(page, "Active");
    await expect(rowsOf(page, "Outages")).toContainText([/GPU fault.*Counts.*\$0\.\d+/]);
    await expectPresentable(page, "lease-after-a-fault");
    const invoice = await demo.operator("POST", "invoices", { org });
    await page.goto(`${demo.url}/invoices/${invoice.id}`);
    const line = page.getByRole("listitem").filter({ hasText: "service credit for an outage" });
    await line.getByRole("button", { name: "1 event" }).click();
    await expect(line.getByRole("table")).toContainText(/1000% of .*-\$0\.\d+/);
  });

  await test.step("the customer has it replaced, and then reset", async () => {
    await page.goto(`${demo.url}/leases/${lease.id}`);
    await press(page, "Replace");
    await expect(page.getByLabel("wipe its disk")).not.toBeChecked();
    await confirm(page, "Replace");
    await expect(page.getByLabel("Hand-over", { exact: true })).toBeVisible();
    await expect.poll(async () => (await readLease()).gpus[0].uuid).not.toBe(lease.gpus[0].uuid);
    await expectState(page, "Active");
    await press(page, "Reset GPUs");
    await confirm(page, "Reset");
    await expect(page.getByText("You asked for 1 GPU to be reset.")).toBeVisible();
    await expect(rowsOf(page, "Outages").first()).toContainText(/Asked for.*Excluded/);
  });

  await test.step("a viewer can ask for nothing", async () => {
    const viewer = await anotherPage();
    await signInCustomer(viewer, demo, { org, role: "viewer" });
    await viewer.goto(`${demo.url}/leases/${lease.id}`);
    await expect(viewer.getByText("Wait for the repair", { exact: true })).toBeVisible();
    await expect(viewer.getByRole("button", { name: /Replace|Reset GPUs/ })).toHaveCount(0);
    await expect(viewer.getByLabel("After a hardware fault")).toHaveCount(0);
  });
  await api("DELETE", `leases/${lease.id}`);
});

test("a GPU that needs a person goes to RMA, and comes back", async ({ page }) => {
  await signInStaff(page, demo);
  const node = await demo.operator("GET", "nodes/demo-1");
  const { uuid, index } = node.gpus.at(-1).facts;
  await page.goto(`${demo.operatorUrl}/nodes/${node.id}`);
  await press(page, "Send a GPU for repair");
  await page.getByLabel("GPU", { exact: true }).selectOption(uuid);
  await page.getByLabel("What is wrong").fill("<b>It rattles</b>");
  await page.getByLabel("First step").selectOption("inspect");
  await confirm(page, "Send for repair");
  await expectState(page, "Inspection");
  await expect(page.getByText("<b>It rattles</b>").first()).toBeVisible();

  await press(page, "Send to RMA");
  await page.getByLabel("Reference").fill("CASE-1234");
  await confirm(page, "Send to RMA");
  await expectState(page, "RMA");
  await expect(page.getByText("CASE-1234")).toBeVisible();

  await goTo(page, "Fleet map");
  await page.getByRole("button", { name: /^Repair \d/ }).click();
  await page.getByRole("gridcell", { name: `demo-1 GPU ${index}: Repair` }).click();
  await page.getByRole("link", { name: "This card’s repairs" }).click();
  await expect(page.getByLabel("Card")).toHaveValue(uuid);
  await rowsOf(page, "Repairs").filter({ hasText: "It rattles" }).getByRole("link").click();
  await press(page, "Validate");
  await confirm(page, "Validate");
  await expectState(page, "Repaired");
});

test("staff halt the automation, and hold a pool to a baseline", async ({ page }) => {
  await signInStaff(page, demo);
  await page.goto(`${demo.operatorUrl}/repairs?show=all`);
  await press(page, "Halt automation");
  await confirm(page, "Halt");
  await expect(page.getByText("They were halted by")).toBeVisible();
  await expectPresentable(page, "repairs");
  await goTo(page, "Overview");
  await page.getByRole("link", { name: "Automatic repairs are halted" }).click();
  await press(page, "Resume automation");
  await confirm(page, "Resume");

  await page.getByRole("tab", { name: "Baselines" }).click();
  const { region, gpus } = await demo.operator("GET", "nodes/demo-1");
  const setBaseline = `Set baseline of ${gpus[0].facts.model} in ${region}`;
  await press(page, setBaseline);
  await page.getByLabel("Driver").fill("9*9");
  await page.getByLabel("Take them off sale at once").check();
  await press(page, "Save");
  await expect(page.getByLabel("Driver")).toHaveAccessibleDescription(/only at the end/);
  await page.getByLabel("Driver").fill("999.*");
  await confirm(page, "Save");
  await expect(page.getByRole("row", { name: /demo-1.*the baseline is 999/ })).toBeVisible();
  await expectPresentable(page, "baselines");
  await press(page, setBaseline);
  await page.getByLabel("Driver").clear();
  await confirm(page, "Save");
  await expect(page.getByRole("row", { name: /demo-1/ })).toHaveCount(0);
});
