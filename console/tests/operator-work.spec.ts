// Staff's daily work, and what customers see of it.
import type { Page } from "@playwright/test";
import { expect, test } from "./support/fixtures";
import { signInCustomer, signInStaff, unique } from "./support/people";
import { fillSignUp, goTo, press } from "./support/steps";

const LOGO = `<svg xmlns="http://www.w3.org/2000/svg" width="32" height="32"><circle cx="16" cy="16" r="14"/></svg>`;

/** Opens a dialog by its button, fills it in by label, and sends it. */
async function inDialog(page: Page, opener: string, fields: Record<string, string> = {}) {
  await press(page, opener);
  const dialog = page.getByRole("dialog");
  for (const [label, text] of Object.entries(fields))
    await dialog.getByLabel(label, { exact: true }).fill(text);
  await dialog.locator("[type=submit]").click();
  await expect(dialog).toBeHidden();
}

test("a sign-up waits for approval, under the policy's limits", async ({
  page,
  install,
  anotherPage,
}) => {
  await install.start();
  await signInStaff(page, install);
  await page.goto(`${install.operatorUrl}/sign-ups`);
  await page.getByLabel("GPUs at once").fill("9999999");
  await press(page, "Save");
  await expect(page.getByLabel("GPUs at once")).toHaveAccessibleDescription(/from 0 to 1000000/);
  await page.getByLabel("GPUs at once").fill("3");
  await press(page, "Save");
  await expect(page.getByText("The sign-up policy was saved.")).toBeVisible();

  const customer = await anotherPage();
  const name = `=<b>"Ωmega"</b>`;
  await customer.goto(`${install.url}/sign-up`);
  await fillSignUp(customer, "ada@example.com", name);
  await press(customer, "Create account");
  await page.getByRole("link", { name: "outbox" }).click();
  await page.getByRole("row", { name: "ada@example.com" }).getByRole("button").click();
  await customer.goto(await page.getByRole("dialog").locator("code").innerText());
  await expect(customer.getByText("Waiting for approval")).toBeVisible();

  await page.goto(install.operatorUrl);
  await page.getByRole("link", { name: "1 sign-up to approve" }).click();
  await expect(
    page.getByRole("row", { name }).getByRole("cell", { name: /^(GPU quota )?3$/ }),
  ).toBeVisible();
  await press(page, `Approve ${name}`);
  await expect(page.getByText("No customers match")).toBeVisible();
  await customer.reload();
  await expect(customer.getByRole("heading", { level: 1 })).toBeVisible();
  await expect(customer.getByText("Waiting for approval")).toBeHidden();
});

test("a suspension stops a customer's pod, which starts again after it", async ({
  page,
  demo,
  anotherPage,
}) => {
  const customer = await anotherPage();
  const { org, api } = await signInCustomer(customer, demo, { credit: "100" });
  const { id } = await api("POST", "leases", {
    offer: "h100",
    gpus: 1,
    image: demo.image,
    without_ssh_key: true,
  });
  const reaches = (state: string) =>
    expect.poll(async () => (await api("GET", `leases/${id}`)).state).toBe(state);
  await reaches("active");

  await signInStaff(page, demo, "support");
  await page.goto(`${demo.operatorUrl}/customers/${org}?tab=leases`);
  await inDialog(page, "Suspend", { Reason: "Mining is not allowed" });
  await expect(page.getByRole("table", { name: "Leases" })).toContainText("Stopped");
  await customer.goto(`${demo.url}/overview`);
  await expect(customer.getByText("Mining is not allowed")).toBeVisible();

  await inDialog(page, "Resume");
  await api("POST", `leases/${id}/start`, {});
  await reaches("active");
  await api("DELETE", `leases/${id}`);
});

test("a customer's quota, tier and outbound mail are changed", async ({
  page,
  demo,
  anotherPage,
}) => {
  const { org, api } = await signInCustomer(await anotherPage(), demo);
  await signInStaff(page, demo);
  const tier = unique("gold");
  await page.goto(`${demo.operatorUrl}/support-tiers`);
  await inDialog(page, "New tier", { Name: tier, Id: tier, To: "24:00", Intake: "90m" });
  await expect(page.getByRole("row", { name: tier })).toContainText("1 h 30 min");

  await page.goto(`${demo.operatorUrl}/customers/${org}`);
  await inDialog(page, "Change quota", { "GPUs at once": "4", "Spend cap per hour": "12.50" });
  await expect(page.getByText("$12.50 an hour")).toBeVisible();
  await inDialog(page, "Change quota", { "Spend cap per hour": "" });
  await press(page, "Change service");
  await page.getByLabel("Support tier").selectOption(tier);
  await page.getByLabel("Allow outbound mail").check();
  await press(page, "Save");
  await expect(page.getByText("Allowed", { exact: true })).toBeVisible();
  expect((await api("GET", "account")).organisation).toMatchObject({
    quota: { gpus: 4, spend_per_hour: null },
    support_tier: tier,
    may_send_mail: true,
  });
});

test("each of a ticket's four clocks is stopped by its own step", async ({
  page,
  demo,
  anotherPage,
}) => {
  const customer = await anotherPage();
  const { api } = await signInCustomer(customer, demo);
  const { ticket } = await api("POST", "tickets", {
    subject: "GPU 0 is gone",
    text: "Help",
    kind: "outage",
  });
  const clock = (name: string) => page.getByText(name, { exact: true }).locator("..");
  const STOPPED = /Met|Stopped/;
  await signInStaff(page, demo, "support");
  await page.goto(`${demo.operatorUrl}/tickets`);
  await page
    .getByRole("row", { name: ticket.organisation })
    .getByRole("link", { name: ticket.subject })
    .click();
  await expect(clock("Intake")).toContainText("Running");
  await expect(clock("Hardware replacement")).toContainText("Not started");

  await press(page, "Take up");
  await expect(clock("Intake")).toContainText(STOPPED);
  await page.getByLabel("Message").fill("Probably the riser");
  await page.getByLabel("Internal note").check();
  await press(page, "Add note");
  await expect(page.getByRole("list", { name: "Conversation" })).toContainText(
    "Probably the riser",
  );
  await expect(clock("First human response")).toContainText("Running");
  await page.getByLabel("Message").fill("We are on it");
  await press(page, "Send reply");
  await expect(clock("First human response")).toContainText(STOPPED);

  await press(page, "Hardware fault found");
  await expect(clock("Hardware replacement")).toContainText("Running");
  await press(page, "Service restored");
  await expect(clock("Restoration")).toContainText(STOPPED);
  await expect(clock("Hardware replacement")).toContainText("Running");
  await press(page, "Hardware replaced");
  await expect(clock("Hardware replacement")).toContainText(STOPPED);
  await inDialog(page, "Log time", { Minutes: "95" });
  await press(page, "Resolve");
  await expect(page.getByText("Resolved", { exact: true })).toBeVisible();

  await goTo(page, "Time spent");
  await expect(page.getByRole("row", { name: ticket.organisation })).toContainText("1 h 35 min");
  await customer.goto(`${demo.url}/tickets/${ticket.id}`);
  await expect(customer.getByText("We are on it")).toBeVisible();
  await expect(customer.getByText("Probably the riser")).toBeHidden();
});

test("the brand shows on the storefront", async ({ page, install, anotherPage }) => {
  await install.start();
  await signInStaff(page, install);
  await page.goto(`${install.operatorUrl}/brand`);
  await page.getByLabel("Name", { exact: true }).fill("Fjord <GPU>");
  await page.getByLabel("Colour", { exact: true }).fill("#0f766e");
  await page.getByLabel("Tagline").fill("Cooled by the sea");
  await page.getByLabel("Terms of service").fill("No mining.");
  await expect(page.getByRole("img", { name: "The storefront of Fjord <GPU>" })).toContainText(
    "Cooled by the sea",
  );

  const upload = (text: string) =>
    page
      .locator("[type=file]")
      .setInputFiles({ name: "logo.svg", mimeType: "image/svg+xml", buffer: Buffer.from(text) });
  await upload("not an image");
  await expect(page.getByRole("alert")).toContainText("The file is not a PNG");
  await upload(LOGO);
  await expect(page.getByRole("button", { name: "Remove logo" })).toBeVisible();
  await press(page, "Save brand");
  await expect(page.getByText("The brand was saved.")).toBeVisible();

  const visitor = await anotherPage();
  await visitor.goto(install.url);
  await expect(visitor).toHaveTitle(/Fjord <GPU>/);
  await expect(visitor.getByRole("heading", { name: "Cooled by the sea" })).toBeVisible();
  await expect(visitor.getByRole("link", { name: "Create an account" })).toHaveCSS(
    "background-color",
    "rgb(15, 118, 110)",
  );
  await expect(visitor.getByRole("banner").locator("img")).toHaveJSProperty("naturalWidth", 32);
  await visitor.goto(`${install.url}/terms`);
  await expect(visitor.getByText("No mining.")).toBeVisible();
});

test("offers and templates are changed for customers to see", async ({ page, install }) => {
  await install.start();
  await signInStaff(page, install);
  const onSale = async () =>
    (await (await page.request.get(`${install.url}/v1/offers`)).json()).items;
  await page.goto(`${install.operatorUrl}/offers`);
  await inDialog(page, "New offer", {
    Name: "l40",
    "GPU model": "L40S",
    "Price per GPU-hour": "1",
  });
  await inDialog(page, "Change l40", { "Price per GPU-hour": "0.875" });
  expect(await onSale()).toMatchObject([{ price_per_gpu_hour: "0.875" }]);
  await inDialog(page, "Withdraw l40");
  expect(await onSale()).toEqual([]);

  await goTo(page, "Templates");
  await inDialog(page, "New template", {
    Name: "Web",
    Id: "web",
    Image: "localhost/web:1",
    Command: `sh -c "httpd -f"`,
    Environment: "A=b=c",
  });
  await page.getByRole("switch", { name: "Pre-pull Web" }).press("Space");
  await expect(page.getByRole("switch", { name: "Pre-pull Web" })).toBeChecked();
  await inDialog(page, "Change Web", { "HTTP ports": "80, 8080" });
  expect((await install.operator("GET", "templates")).items.at(-1)).toMatchObject({
    command: ["sh", "-c", "httpd -f"],
    env: { A: "b=c" },
    http_ports: [80, 8080],
    pre_pull: true,
  });
  await inDialog(page, "Delete Web");
  await expect(page.getByRole("row", { name: "localhost/web:1" })).toBeHidden();
});

test("the map is worked by keyboard, and shows a cordoned node", async ({ page, demo }) => {
  await signInStaff(page, demo);
  await page.goto(`${demo.operatorUrl}/map`);
  await page.getByRole("grid").focus();
  for (const key of ["ArrowRight", "ArrowRight", "Enter"]) await page.keyboard.press(key);
  await expect(page.getByRole("dialog")).toContainText("demo-1 · GPU 2");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("grid")).toBeFocused();
  for (const key of ["Home", "Enter"]) await page.keyboard.press(key);

  try {
    await press(page, "Cordon");
    await expect(page.getByText("It is cordoned.")).toBeVisible();
    await page.goBack();
    await expect(page.getByRole("gridcell", { name: "GPU 7: Off sale" })).toBeVisible();
  } finally {
    await demo.operator("PATCH", "nodes/demo-1", { cordoned: false });
  }
  await page.getByLabel("Search the map").fill("no such node");
  await press(page, "Clear filters");
  await expect(page.getByLabel("Search the map")).toHaveValue("");
});

for (const [role, offered, withheld] of [
  ["support", "Suspend", "Add credit"],
  ["finance", "Add credit", "Suspend"],
]) {
  test(`${role} staff are offered only what their role allows`, async ({ page, demo }) => {
    await signInStaff(page, demo, role);
    await page.goto(`${demo.operatorUrl}/customers/${demo.tenants[0].org}`);
    await expect(page.getByRole("button", { name: offered })).toBeVisible();
    await expect(page.getByRole("button", { name: withheld })).toBeHidden();
    await expect(page.getByRole("tab", { name: "API keys" })).toBeHidden();
    await expect(page.getByRole("link", { name: "Brand" })).toBeHidden();
    await page.goto(`${demo.operatorUrl}/brand`);
    await expect(page.getByText("Your role does not allow this")).toBeVisible();
  });
}
