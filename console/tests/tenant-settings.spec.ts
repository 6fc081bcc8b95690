// Changing an organisation's members, keys and quotas, and one's own account.
import type { Page } from "@playwright/test";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Cloud } from "./support/cloud";
import { expect, test } from "./support/fixtures";
import { expectPresentable } from "./support/looks";
import { PASSWORD, signIn, signInCustomer } from "./support/people";
import { programPath } from "./support/program";
import { confirm, expectScreen, goTo, press, rowsOf } from "./support/steps";

test("a member is confined to a project, and then removed", async ({ page, demo, anotherPage }) => {
  const { org, api } = await signInCustomer(page, demo, { credit: "10" });
  const bob = await anotherPage();
  await signInCustomer(bob, demo, { org, role: "member", name: "Bob" });
  await api("POST", "projects", { name: "research" });
  const row = (name: string) => page.getByRole("row").filter({ hasText: name });

  await page.goto(`${demo.url}/projects`);
  await row("research").getByRole("button", { name: "Change quota" }).click();
  await page.getByLabel("GPU quota").fill("0");
  await confirm(page, "Save");
  await goTo(page, "Members");
  await row("Bob").getByRole("button", { name: "Change role" }).click();
  await page.getByLabel("Chosen projects only").check();
  await page.getByLabel("research").selectOption("Member");
  await page.getByLabel("default").selectOption("Viewer");
  await expectPresentable(page, "role");
  await confirm(page, "Save");
  await expect(row("Bob")).toContainText("Member in research");

  await bob.goto(`${demo.url}/launch`);
  await expect(bob.getByLabel("Project").getByRole("option")).toHaveText(["research"]);
  await press(bob, "Launch");
  await expect(bob.getByRole("alert")).toContainText("Project research may hold 0 GPUs");

  await row("Bob").getByRole("button", { name: "Remove" }).click();
  await confirm(page, "Remove");
  await bob.reload();
  await expectScreen(bob, "Create your organisation");
});

test("sublet login is approved in the browser, and its key is revoked", async ({ page, demo }) => {
  await signInCustomer(page, demo);
  const sublet = (...args: string[]) =>
    promisify(execFile)(programPath(), args, { env: { XDG_CONFIG_HOME: demo.folder } });
  const login = sublet("login", "--browser", demo.url);
  let told = "";
  login.child.stderr?.on("data", (piece) => (told += piece));
  await expect.poll(() => told).toMatch(/http\S+\n/);
  await page.goto(/http\S+/.exec(told)?.[0] ?? "");
  await expectPresentable(page, "cli-login");
  await press(page, "Approve");
  expect((await login).stdout).toContain("Logged in");
  await sublet("ls");

  await page.goto(`${demo.url}/api-keys`);
  await press(page, "Revoke");
  await confirm(page, "Revoke");
  await expect(sublet("ls")).rejects.toThrow(/key/);
});

/** Signs one person in on both pages, and opens their profile on the first. Returns their email. */
async function signInTwice(page: Page, other: Page, demo: Cloud) {
  const { email } = await signInCustomer(page, demo);
  await other.goto(`${demo.url}/usage`);
  await signIn(other, email);
  await expectScreen(other, "Usage");
  await page.goto(`${demo.url}/profile`);
  return email;
}

test("a new password signs other browsers out", async ({ page, demo, anotherPage }) => {
  const other = await anotherPage();
  const email = await signInTwice(page, other, demo);
  const current = page.getByLabel("Current password");
  await current.fill("not the password");
  await page.getByLabel("New password").fill("a better password");
  await press(page, "Change password");
  await expect(current).toHaveAttribute("aria-invalid", "true");
  await current.fill(PASSWORD);
  await press(page, "Change password");
  await expect(page.getByText("Password changed.")).toBeVisible();

  await other.reload();
  await expectScreen(other, "Sign in");
  await signIn(other, email, "a better password");
  await expectScreen(other, "Usage");
});

test("another browser's session is ended", async ({ page, demo, anotherPage }) => {
  const other = await anotherPage();
  await signInTwice(page, other, demo);
  await page.getByRole("button", { name: /^End the session of / }).click();
  await confirm(page, "End");
  await expect(rowsOf(page, "Sessions")).toHaveText([/This browser/]);
  await expectPresentable(page, "profile-sessions", "light");
  await other.reload();
  await expectScreen(other, "Sign in");
});

test("a keyboard alone opens and resolves a ticket, at phone width", async ({ page, demo }) => {
  async function tabTo(role: "button" | "link", name: string) {
    const target = page.getByRole(role, { name, exact: true });
    await expect(target).toBeVisible();
    for (let presses = 0; presses < 40; presses++) {
      if (await target.evaluate((element) => element === document.activeElement)) break;
      await page.keyboard.press("Tab");
    }
    await expect(target).toBeFocused();
    await page.keyboard.press("Enter");
  }
  await signInCustomer(page, demo);
  await page.setViewportSize({ width: 375, height: 740 });
  await page.goto(`${demo.url}/overview`);
  await tabTo("button", "Open navigation");
  await expect(page.getByRole("dialog").getByRole("button", { name: "Close" })).toBeFocused();
  await tabTo("link", "Tickets");
  await expect(page.getByRole("dialog")).toBeHidden();
  await tabTo("button", "Open a ticket");
  await expect(page.getByLabel("Subject")).toBeFocused();
  await page.keyboard.type("More GPUs\n");
  await expect(page.getByLabel("Message")).toBeFocused();
  await page.keyboard.type("Please raise our quota.");
  await tabTo("button", "Open ticket");
  await expectScreen(page, "More GPUs");
  await tabTo("button", "Mark as resolved");
  await expect(page.getByText("Resolved", { exact: true })).toBeVisible();
});
