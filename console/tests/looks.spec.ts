// The checks of a screen's looks must find each kind of fault that is planted in a real one.
import type { Page } from "@playwright/test";
import { seriousViolations } from "./support/axe";
import { expect, test } from "./support/fixtures";
import { flawsOf } from "./support/looks";
import { signInStaff } from "./support/people";

/** Gives the flaws of the screen while it has the given style and markup, as `look: rule`. */
async function flawsWith(page: Page, css: string, html = "") {
  await page.evaluate(
    ([css, html]) => {
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(css);
      document.adoptedStyleSheets = [sheet];
      document.getElementById("planted")?.remove();
      const planted = `<div id="planted">${html}</div>`;
      document.querySelector("main")?.insertAdjacentHTML("afterbegin", planted);
    },
    [css, html],
  );
  const flaws = await flawsOf(page, "planted");
  return [...new Set(flaws.map((flaw) => flaw.split(":", 2).join(":")))];
}

test("planted faults are found, each in the look that has it", async ({ page, install }) => {
  await install.start();
  await signInStaff(page, install);
  await page.goto(`${install.operatorUrl}/webhooks`);
  await expect(page.getByText("No webhooks")).toBeVisible();
  expect(await flawsWith(page, "")).toEqual([]);

  const dark = "[data-mantine-color-scheme=dark]";
  expect(await flawsWith(page, `${dark} nav [href="/nodes"] { color: #333 }`)).toEqual([
    "dark: color-contrast",
  ]);
  expect(
    await flawsWith(page, `${dark} h1 { color: #333 } #planted { width: 500px }`, "<input>"),
  ).toEqual(["light: label", "dark: color-contrast", "phone: label", "phone: sideways scrolling"]);
});

test("poor contrast is found wherever the background comes from", async ({ page }) => {
  const box = "position: absolute; top: 0; left: 0; width: 200px; height: 60px; background: #111";
  const faults = {
    colour: `<p style="color: #777">Text</p>`,
    ancestor: `<div style="background: #111"><p>Text</p></div>`,
    tint: `<div style="background: #000c"><p>Text</p></div>`,
    sibling: `<div style="${box}"></div><p style="position: relative">Text</p>`,
    opacity: `<div style="opacity: 0.3"><p>Text</p></div>`,
    escape: `<div style="${box}"><p style="position: fixed; top: 99px; color: #eee">Text</p></div>`,
    field: `<input value="Text" style="color: #ccc">`,
  };
  for (const [name, html] of Object.entries(faults)) {
    await page.setContent(`<!doctype html>${html}`);
    expect.soft(await seriousViolations(page, ["color-contrast"]), name).toHaveLength(1);
  }
});
