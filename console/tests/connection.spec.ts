// The console while its server is away.
import { expect, test } from "./support/fixtures";
import { signInCustomer } from "./support/people";
import { confirm, expectScreen, goTo, press } from "./support/steps";

test("the page says that the server is unreachable, and recovers", async ({ page, install }) => {
  await install.start();
  await signInCustomer(page, install);
  const banner = page.getByRole("alert").filter({ hasText: "The server is unreachable." });

  await test.step("a form keeps what was typed, and can be sent again", async () => {
    await page.goto(`${install.url}/projects`);
    await press(page, "New project");
    await page.getByLabel("Name").fill("research");
    await install.stop();
    await press(page, "Create project");
    await expect(banner).toBeVisible();
    await install.start();
    await expect(banner).toBeHidden();
    await confirm(page, "Create project");
    await expect(page.getByRole("table", { name: "Projects" })).toContainText("research");
  });

  await test.step("a screen that was asked for meanwhile loads by itself", async () => {
    await install.stop();
    await goTo(page, "Audit log");
    await expect(banner).toBeVisible();
    await install.start();
    await expectScreen(page, "Audit log");
    await expect(page.getByRole("table", { name: "Audit log" })).toBeVisible();
    await expect(banner).toBeHidden();
  });
});
