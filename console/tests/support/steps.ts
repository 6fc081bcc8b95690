// What a customer does in more than one test.
import { expect, type Page } from "@playwright/test";
import { PASSWORD } from "./people";

export async function press(page: Page, button: string) {
  await page.getByRole("button", { name: button, exact: true }).click();
}

/** Presses the button that ends the open dialog, and waits for the dialog to go. */
export async function confirm(page: Page, button: string) {
  await page.getByRole("dialog").getByRole("button", { name: button, exact: true }).click();
  await expect(page.getByRole("dialog")).toBeHidden();
}

export function rowsOf(page: Page, table: string) {
  return page.getByRole("table", { name: table, exact: true }).locator("tbody tr");
}

/** `screen` is how its link begins, since a count may follow. */
export async function goTo(page: Page, screen: string) {
  const name = new RegExp(`^${screen}`);
  await page.getByRole("navigation", { name: "Main" }).getByRole("link", { name }).click();
}

export async function expectScreen(page: Page, title: string) {
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(title);
}

export async function expectState(page: Page, state: string) {
  await expect(page.getByRole("status", { name: "State" })).toHaveText(state, { timeout: 90_000 });
}

export async function signOut(page: Page) {
  await page.getByRole("button", { name: /^Account/ }).click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await expectScreen(page, "Sign in");
}

export async function fillSignUp(
  page: Page,
  email: string,
  organisation: string,
  name = "Newcomer",
) {
  await page.getByLabel("Your name").fill(name);
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password", { exact: true }).fill(PASSWORD);
  await page.getByLabel("Organisation").fill(organisation);
}
