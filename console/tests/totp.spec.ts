// The second step of signing in.
import { createHmac } from "node:crypto";
import { expect, test } from "./support/fixtures";
import { expectPresentable } from "./support/looks";
import { PASSWORD, signIn, signInCustomer } from "./support/people";
import { confirm, expectScreen, press, signOut } from "./support/steps";

/** RFC 6238, as an authenticator app computes it. */
function totp(secret: string, stepsAhead = 0): string {
  const digit = (letter: string) => "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567".indexOf(letter);
  const bits = [...secret].map((letter) => digit(letter).toString(2).padStart(5, "0")).join("");
  const key = Buffer.from((bits.match(/.{8}/g) ?? []).map((byte) => parseInt(byte, 2)));
  const counter = Buffer.alloc(8);
  counter.writeUInt32BE(Math.floor(Date.now() / 30_000) + stepsAhead, 4);
  const hash = createHmac("sha1", key).update(counter).digest();
  return String((hash.readUInt32BE(hash[19] & 15) & 0x7fffffff) % 1e6).padStart(6, "0");
}

test("a code from the app or a recovery code signs in, each once", async ({ page, install }) => {
  await install.start();
  const { email } = await signInCustomer(page, install);
  const dialog = page.getByRole("dialog");
  const field = page.getByLabel("Code", { exact: true });
  async function enter(code: string) {
    await field.fill(code);
    await field.press("Enter");
  }

  await page.goto(`${install.url}/profile`);
  await press(page, "Set up");
  await dialog.getByLabel("Current password").fill(PASSWORD);
  await press(page, "Continue");
  const secret = await dialog.locator("code").innerText();
  await expectPresentable(page, "totp");
  await enter(totp(secret));
  const codes = page.getByRole("dialog", { name: "Save your recovery codes" }).locator("code");
  const [recovery, another] = (await codes.innerText()).split("\n");
  await confirm(page, "Done");

  // The code that turned it on is spent, and a clock may be one step ahead.
  const fromApp = totp(secret, 1);
  for (const [spent, fresh] of [
    ["000000", fromApp],
    [fromApp, recovery],
    [recovery, another],
  ]) {
    await signOut(page);
    await signIn(page, email);
    await enter(spent);
    await expect(field).toHaveAttribute("aria-invalid", "true");
    await enter(fresh);
    await expect(page.getByRole("navigation", { name: "Main" })).toBeVisible();
  }
  await page.goto(`${install.url}/profile`);
  await expectScreen(page, "Profile");
  await expect(page.getByText("8 recovery codes left")).toBeVisible();
});
