// Checks that a screen is fit to be seen: in light, in dark and at phone width.
import AxeBuilder from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";

const DESKTOP = { width: 1360, height: 900 };

const LOOKS = {
  light: { colorScheme: "light", size: DESKTOP },
  dark: { colorScheme: "dark", size: DESKTOP },
  phone: { colorScheme: "light", size: { width: 375, height: 740 } },
} as const;

async function wear(page: Page, { colorScheme, size }: (typeof LOOKS)[keyof typeof LOOKS]) {
  await page.emulateMedia({ colorScheme });
  await page.setViewportSize(size);
  await expect(page.locator("html")).toHaveAttribute("data-mantine-color-scheme", colorScheme);
  // Contrast cannot be judged halfway through a fade, and one in a hidden part may never end.
  await page.waitForFunction(() => {
    const fades = document.getAnimations().filter((each) => each instanceof CSSTransition);
    for (const fade of fades) fade.finish();
    return fades.length === 0;
  });
}

/**
 * Waits for the screen to load, then wants nothing serious from axe and no sideways scrolling.
 * If SUBLET_SCREENSHOTS names a folder, a picture of each look is left there, whatever `only` says.
 */
export async function expectPresentable(page: Page, name: string, only?: keyof typeof LOOKS) {
  await expect(page.getByRole("heading", { level: 1, includeHidden: true })).toBeVisible();
  await expect(page.locator(".mantine-Skeleton-root")).toHaveCount(0);
  await page.evaluate(() => scrollTo(0, 0));
  const folder = process.env.SUBLET_SCREENSHOTS;
  for (const [look, settings] of Object.entries(LOOKS)) {
    if (only && look !== only && !folder) continue;
    await wear(page, settings);
    // For speed, axe is loaded once in a page, and in the legacy mode that opens no second one.
    const axeSource = (await page.evaluate(() => "axe" in window)) ? ";" : undefined;
    const axe = new AxeBuilder({ page, axeSource })
      .setLegacyMode()
      .options({ resultTypes: ["violations"] });
    if (look === "dark") axe.withRules(["color-contrast", "link-in-text-block"]);
    const serious = (await axe.analyze()).violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
      );
    expect.soft(serious, `axe on ${name}, ${look}`).toEqual([]);
    const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
    expect.soft(overflow, `sideways scrolling on ${name}, ${look}`).toBeLessThanOrEqual(0);
    if (folder) await page.screenshot({ path: `${folder}/${name}-${look}.png`, fullPage: true });
  }
  await wear(page, LOOKS.light);
}

/**
 * Opens `url` while all but the frame's own reads hang, and then fail. Wants a loading state, an
 * error state, and a way to try again that works.
 */
export async function expectErrorState(page: Page, url: string) {
  const reads = ({ pathname }: URL) => /\/v1\/(?!session$|storefront$|logo$)/.test(pathname);
  const json = { status: 500, code: "internal", detail: "the database is not answering" };
  let answer = () => {};
  const answered = new Promise<void>((resolve) => (answer = resolve));
  await page.route(reads, (route) => answered.then(() => route.fulfill({ status: 500, json })));
  await page.goto(url);
  const skeletons = page.locator(".mantine-Skeleton-root:visible");
  await expect(skeletons.first(), `the loading state of ${url}`).toBeVisible();
  answer();
  const failures = page.getByRole("alert").filter({ hasText: "The database is not answering." });
  await expect(failures.first(), `the error state of ${url}`).toBeVisible();
  await page.unroute(reads);
  // A list that refreshes itself may recover before the button is pressed.
  await expect(async () => {
    const again = page.getByRole("button", { name: "Try again" });
    await again.evaluateAll((buttons: HTMLElement[]) => buttons[0]?.click());
    await expect(failures).toHaveCount(0, { timeout: 2000 });
  }).toPass({ timeout: 30_000 });
}
