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
    const settings = `
      oidc.tenant.name = "Example ID"
      oidc.tenant.issuer = "${provider.issuer}"
      oidc.tenant.client_id = "${CLIENT.client_id}"
      oidc.tenant.client_secret = "${CLIENT.client_secret}"`;
    await install.start(settings);

    await test.step("a newcomer makes an organisation, and lands where they were going", async () => {
      await logIn(page, `${install.url}/usage`, "newcomer");
      await expectScreen(page, "Create your organisation");
      await expectPresentable(page, "new-organisation");
      await page.getByLabel("Organisation").fill("Example Lab");
      await press(page, "Create organisation");
      await expectScreen(page, "Usage");
    });

    await test.step("a second sign-in finds the same account", async () => {
      await signOut(page);
      await page.getByRole("link", { name: "Continue with Example ID" }).click();
      await expect(page.getByRole("banner")).toContainText("Example Lab");
    });

    await test.step("an address that the provider has not verified is refused", async () => {
      const other = await anotherPage();
      await logIn(other, `${install.url}/sign-in`, "unverified");
      await expect(other.getByRole("alert")).toContainText("has not verified");
    });

    await test.step("an invitation can be taken up through the provider", async () => {
      const { id } = await install.operator("POST", "organisations", { name: "Inviting Lab" });
      const invitation = { email: "guest@example.com", access: { role: "member" } };
      const { link } = await install.operator(
        "POST",
        `organisations/${id}/invitations`,
        invitation,
      );
      const guest = await anotherPage();
      await logIn(guest, link, "guest");
      await press(guest, "Accept invitation");
      await expect(guest.getByRole("banner")).toContainText("Inviting Lab");
    });

    // The server remembers where the provider's pages are until it restarts.
    await install.stop();
    await install.start(settings);
  } finally {
    provider.stop();
  }

  await test.step("a provider that is down is named as the cause", async () => {
    await signOut(page);
    await page.getByRole("link", { name: "Continue with Example ID" }).click();
    await expect(page.getByRole("alert")).toContainText("cannot be reached");
  });
});
