// The API reference that each listener serves.
import type { Page } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { expect, test } from "./support/fixtures";
import { expectPresentable } from "./support/looks";
import { signInStaff } from "./support/people";

function panel(page: Page, name: string) {
  return page.locator("section", { has: page.getByRole("heading", { name, exact: true }) });
}

async function expectEveryRoute(page: Page, url: string) {
  const { paths } = await (await page.request.get(`${url}/openapi.json`)).json();
  const wanted = Object.values<Record<string, { operationId: string }>>(paths)
    .flatMap(Object.values)
    .map(({ operationId }) => `/api-docs/${operationId}`);
  const links = page.locator("section li > a");
  await expect(links).toHaveCount(wanted.length);
  const shown = await links.evaluateAll((all) => all.map((link) => link.getAttribute("href")));
  expect(new Set(shown)).toEqual(new Set(wanted));
  expect(new Set(shown).size).toBe(wanted.length);
}

test("anyone can browse each listener's API", async ({ page, context, install }) => {
  await install.start();

  await test.step("the storefront leads to every route, and a search narrows them", async () => {
    await page.goto(install.url);
    await page.getByRole("link", { name: "API reference" }).click();
    await expectEveryRoute(page, install.url);
    await page.getByLabel("Search the routes").fill("<b>nothing</b>");
    await expect(page.getByText("No route matches")).toBeVisible();
    await page.getByLabel("Search the routes").fill("post PROJECT");
    await expect(panel(page, "Organisations")).toContainText("POST /v1/projects");
    await expect(page.locator("section", { hasText: "GET /" })).toHaveCount(0);
    await expectPresentable(page, "api-docs");
  });

  await test.step("an operation shows its permission and its nested fields", async () => {
    await page.getByRole("navigation").getByRole("link", { name: "Leases" }).click();
    await page.getByRole("link", { name: /^POST \/v1\/leases / }).click();
    await expect(panel(page, "Calling it")).toContainText(/Needs the permission \w+\./);
    const request = panel(page, "Request");
    await expect(request).toContainText("gpus number required");
    await expect(request).toContainText("One of keep, stop, terminate.");
    await request.getByRole("button", { name: "Fields of registry_login" }).click();
    await expect(request.locator("li li", { hasText: "password string required" })).toBeVisible();
    await expect(panel(page, "Errors")).toContainText("Stable, for programs.");
  });

  await test.step("a deep link opens on the operator's listener, and its example runs", async () => {
    await context.grantPermissions(["clipboard-read", "clipboard-write"]);
    await page.goto(`${install.operatorUrl}/api-docs/createOrganisation`);
    await page.getByRole("button", { name: "Copy curl command" }).click();
    const command = await page.evaluate(() => navigator.clipboard.readText());
    const env = { PATH: process.env.PATH, SUBLET_API_KEY: install.operatorKey };
    const script = command.replace('"NAME"', '"from-the-docs"');
    const reply = execFileSync("sh", ["-c", script], { env, encoding: "utf8", stdio: "pipe" });
    expect(JSON.parse(reply)).toMatchObject({ name: "from-the-docs" });
    await page.getByRole("button", { name: "Fields of quota" }).first().click();
    await expectPresentable(page, "api-docs-operation");

    await page.goto(`${install.operatorUrl}/api-docs/listNothing`);
    await expect(page.getByText("This server has no operation named listNothing.")).toBeVisible();
  });

  await test.step("the API keys screen leads there", async () => {
    await signInStaff(page, install);
    await page.goto(`${install.operatorUrl}/api-keys`);
    await page.getByRole("link", { name: "API reference" }).click();
    await expectEveryRoute(page, install.operatorUrl);
  });
});
