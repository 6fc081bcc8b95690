// Checks that a screen is fit to be seen: in light, in dark and at phone width.
import { expect, type Page } from "@playwright/test";
import { seriousViolations } from "./axe";

const DESKTOP = { width: 1360, height: 900 };

const LOOKS = {
  light: { colorScheme: "light", size: DESKTOP },
  dark: { colorScheme: "dark", size: DESKTOP },
  phone: { colorScheme: "light", size: { width: 375, height: 740 } },
} as const;

const COLOUR_RULES = ["color-contrast", "link-in-text-block"];

async function wear(page: Page, { colorScheme, size }: (typeof LOOKS)[keyof typeof LOOKS]) {
  await Promise.all([page.emulateMedia({ colorScheme }), page.setViewportSize(size)]);
  await page.waitForFunction((scheme) => {
    if (document.documentElement.dataset.mantineColorScheme !== scheme) return false;
    // Contrast cannot be judged halfway through a fade, and one in a hidden part may never end.
    const fades = document.getAnimations().filter((each) => each instanceof CSSTransition);
    for (const fade of fades) fade.finish();
    return fades.length === 0;
  }, colorScheme);
}

/**
 * Waits for the screen to load, then lists what is serious to axe, and any sideways scrolling.
 * If SUBLET_SCREENSHOTS names a folder, a picture of each look is left there, whatever `only` says.
 */
export async function flawsOf(page: Page, name: string, only?: keyof typeof LOOKS) {
  await expect(page.getByRole("heading", { level: 1, includeHidden: true })).toBeVisible();
  await expect(page.locator(".mantine-Skeleton-root")).toHaveCount(0);
  await page.evaluate(() => scrollTo(0, 0));
  const folder = process.env.SUBLET_SCREENSHOTS;
  const flaws: string[] = [];
  for (const [look, settings] of Object.entries(LOOKS)) {
    if (only && look !== only && !folder) continue;
    await wear(page, settings);
    const found = await seriousViolations(page, look === "dark" ? COLOUR_RULES : undefined);
    const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
    if (overflow > 0) found.push(`sideways scrolling: ${overflow}px`);
    flaws.push(...found.map((flaw) => `${look}: ${flaw}`));
    if (folder) await page.screenshot({ path: `${folder}/${name}-${look}.png`, fullPage: true });
  }
  await wear(page, LOOKS.light);
  return flaws;
}

export async function expectPresentable(page: Page, name: string, only?: keyof typeof LOOKS) {
  expect.soft(await flawsOf(page, name, only), `the flaws of ${name}`).toEqual([]);
}

/**
 * Holds all but the frame's own reads until `fail`, and then fails them until `mend`. `page.route`
 * would turn the browser's cache off, and every script would be fetched and compiled again.
 */
async function breakReads(page: Page) {
  const problem = { status: 500, code: "internal", detail: "the database is not answering" };
  let fail = () => {};
  const failed = new Promise<void>((resolve) => (fail = resolve));
  const session = await page.context().newCDPSession(page);
  async function answer(requestId: string, { pathname }: URL) {
    if (!/\/v1\/(?!session$|storefront$|logo$)/.test(pathname))
      return session.send("Fetch.continueRequest", { requestId });
    await failed;
    return session.send("Fetch.fulfillRequest", {
      requestId,
      responseCode: problem.status,
      responseHeaders: [{ name: "Content-Type", value: "application/json" }],
      body: btoa(JSON.stringify(problem)),
    });
  }
  session.on("Fetch.requestPaused", ({ requestId, request }) => {
    // The page may have given the request up meanwhile.
    answer(requestId, new URL(request.url)).catch(() => {});
  });
  await session.send("Fetch.enable", { patterns: [{ urlPattern: "*/v1/*" }] });
  return { fail, mend: () => session.detach() };
}

/** Opens `url` while its reads hang, and then fail. Wants both states, and a retry that works. */
export async function expectErrorState(page: Page, url: string) {
  const reads = await breakReads(page);
  await page.goto(url);
  await page.locator(".mantine-Skeleton-root:visible").first().waitFor();
  reads.fail();
  const failures = page.getByRole("alert").filter({ hasText: "The database is not answering." });
  await expect(failures.first(), `the error state of ${url}`).toBeVisible();
  await reads.mend();
  // A list that refreshes itself may recover before the button is pressed.
  await expect(async () => {
    const again = page.getByRole("button", { name: "Try again" });
    await again.evaluateAll((buttons: HTMLElement[]) => buttons[0]?.click());
    await expect(failures).toHaveCount(0, { timeout: 2000 });
  }).toPass({ timeout: 30_000 });
}
