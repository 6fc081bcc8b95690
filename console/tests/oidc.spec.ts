// Signing in through a real OpenID Connect provider.
import type { Page } from "@playwright/test";
import { expect, test } from "./support/fixtures";
import { CLIENT, startProvider } from "./support/identity-provider";
import { expectPresentable } from "./support/looks";
import { expectScreen, press, signOut } from "./support/steps";

async function logIn(page: Page, url: string, login: string) {
  await page.goto(url);
  await page.getByRole("link", { name: "Continue with Example ID" }).click();
  await page.getByLabel("Login").fill(login);
  await press(page, "Continue");
}

test("people sign in through the operator's provider", async ({ page, install, anotherPage }) => {
  const provider = await startProvider([`${install.url}/v1/oidc/callback`]);
  try {
    await install.start(`
      oidc.tenant.name = "Example ID"
      oidc.tenant.issuer = "${provider.issuer}"
      oidc.tenant.client_id = "${CLIENT.client_id}"
      oidc.tenant.client_secret = "${CLIENT.client_secret}"`);

    await test.step("a newcomer makes an organisation, and lands where they were going", async () => {
      await logIn(page, `${install.url}/usage`, "ada");
      await expectScreen(page, "Create your organisation");
      await expectPresentable(page, "new-organisation");
      await page.getByLabel("Organisation").fill("Analytical Engines");
      await press(page, "Create organisation");
      await expectScreen(page, "Usage");
    });

    await test.step("a second sign-in finds the same account", async () => {
      await signOut(page);
      await page.getByRole("link", { name: "Continue with Example ID" }).click();
      await expect(page.getByRole("banner")).toContainText("Analytical Engines");
    });

    await test.step("an address that the provider has not verified is refused", async () => {
      const other = await anotherPage();
      await logIn(other, `${install.url}/sign-in`, "unverified");
      await expect(other.getByRole("alert")).toContainText("has not verified");
    });
  } finally {
    provider.stop();
  }

  await test.step("a provider that is down is named as the cause", async () => {
    await signOut(page);
    await page.getByRole("link", { name: "Continue with Example ID" }).click();
    await expect(page.getByRole("alert")).toContainText("cannot be reached");
  });
});
