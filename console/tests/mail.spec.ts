// Sign-up, invitations and password resets, through a real SMTP server.
import { readFileSync } from "node:fs";
import { test as base, expect } from "./support/fixtures";
import { expectPresentable } from "./support/looks";
import { startMailbox } from "./support/mailbox";
import { PASSWORD, signIn, signInCustomer } from "./support/people";
import { confirm, expectScreen, fillSignUp, goTo, press, signOut } from "./support/steps";

const test = base.extend<{ mailbox: Awaited<ReturnType<typeof startMailbox>> }>({
  mailbox: async ({ install }, use) => {
    const mailbox = await startMailbox();
    await install.start(mailbox.settings);
    await use(mailbox);
    mailbox.stop();
  },
});

const ODD = `=1+1 <img src=x> "Ünï" O'Neil & 株式会社 שלום`;

test("odd names stay text in pages, mail and CSV", async ({
  page,
  install,
  mailbox,
  anotherPage,
}) => {
  const brand = { name: "<b>Nimbus</b> & Co", colour: "#ffd400", terms: "<i>Be kind.</i>" };
  await install.operator("PUT", "brand", brand);

  await test.step("the terms must be accepted, and the form keeps what was typed", async () => {
    await page.goto(`${install.url}/sign-up`);
    await fillSignUp(page, "ada@example.com", ODD, ODD);
    await press(page, "Create account");
    await expect(page.getByText("Accept the terms to go on.")).toBeVisible();
    await expect(page.getByRole("checkbox")).toBeFocused();
    await expect(page.getByLabel("Organisation")).toHaveValue(ODD);
    await expectPresentable(page, "sign-up");
    await page.getByRole("checkbox").check();
    await press(page, "Create account");
  });

  const phone = await anotherPage();
  await test.step("another browser verifies, with the password", async () => {
    const { mail, link } = await mailbox.linkTo("ada@example.com", "/verify");
    expect(mail.from?.value).toEqual([{ name: brand.name, address: "cloud@example.com" }]);
    expect(mail.html).toContain(brand.colour);
    expect(mail.html).not.toMatch(/<b>|<img src=x/);
    await phone.goto(link);
    await phone.getByLabel("Password", { exact: true }).fill(PASSWORD);
    await press(phone, "Finish signing up");
    await expect(phone.getByRole("banner")).toContainText(ODD);
    await expect(phone.getByText("Waiting for approval")).toBeVisible();
    await expectPresentable(phone, "pending");
    await install.operator("POST", `organisations/${encodeURIComponent(ODD)}/approve`);
  });

  await test.step("an invitation names the organisation", async () => {
    await goTo(phone, "Members");
    await press(phone, "Invite");
    await phone.getByLabel("Email").fill("Bob@Example.com ");
    await confirm(phone, "Send invitation");
    const { mail, link } = await mailbox.linkTo("bob@example.com", "/invitation");
    expect(mail.text).toContain(ODD);
    await page.goto("about:blank");
    await page.setContent(mail.html || "");
    await expect(page.locator("body")).toContainText(ODD);
    await page.goto(link);
    await expectScreen(page, `Join ${ODD}`);
    await expectPresentable(page, "invitation");
    await page.getByLabel("Your name").fill("Bob");
    await page.getByLabel("Password", { exact: true }).fill(PASSWORD);
    await press(page, "Accept invitation");
    await goTo(page, "Members");
    await expect(page.getByRole("table", { name: "Members" })).toContainText(ODD);
  });

  await test.step("no cell of the audit log's export is a formula", async () => {
    await goTo(phone, "API keys");
    await press(phone, "New API key");
    await phone.getByLabel("Name").fill(ODD);
    await phone.getByLabel("Role").selectOption("Admin");
    await press(phone, "Create key");
    const key = await phone.getByRole("dialog").locator("code").innerText();
    await confirm(phone, "Done");
    const made = await phone.request.post(`${install.url}/v1/projects`, {
      headers: { Authorization: `Bearer ${key}` },
      data: { name: "research" },
    });
    await expect(made).toBeOK();
    await goTo(phone, "Audit log");
    await phone.getByLabel("Kind of actor").selectOption("API key");
    await expect(phone.getByRole("row")).toHaveText([/Actor/, /=1\+1 <img src=x>/]);
    const saving = phone.waitForEvent("download");
    await press(phone, "Export CSV");
    const csv = readFileSync(await (await saving).path(), "utf8");
    expect(csv).toContain(`"'${ODD.replaceAll('"', '""')}"`);
    expect(csv).not.toMatch(/(^|,)"?=/m);
  });
});

test("a mailed link resets a password, once", async ({ page, install, mailbox }) => {
  const { email } = await signInCustomer(page, install);
  await page.goto(`${install.url}/overview`);
  await signOut(page);
  await page.getByRole("link", { name: "Forgotten your password?" }).click();
  await expectScreen(page, "Reset your password");
  await page.getByLabel("Email").fill(email);
  await press(page, "Send link");

  const { link } = await mailbox.linkTo(email, "/reset");
  async function choose(password: string) {
    await page.goto(link);
    await page.getByLabel("New password").fill(password);
    await press(page, "Set password");
  }
  await choose("a better password");
  await page.getByRole("link", { name: "Sign in" }).click();
  await signIn(page, email, PASSWORD);
  await expect(page.getByText(/wrong|not right|do not match/)).toBeVisible();
  await signIn(page, email, "a better password");
  await expectScreen(page, "Overview");
  await choose("yet another password");
  await expect(page.getByRole("alert")).toContainText(/link/);
});
