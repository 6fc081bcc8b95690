// What every browser test starts from.
import { test as base, expect, type BrowserContext, type Page } from "@playwright/test";
import { Demo, Install } from "./cloud";

interface TestFixtures {
  /** An empty install that is not yet started. */
  install: Install;
  /** Opens another browser, with cookies of its own. */
  anotherPage: () => Promise<Page>;
  /** Script errors and breaches of the content security policy. Any one fails the test. */
  faults: string[];
}

function watch(context: BrowserContext, faults: string[]) {
  context.on("weberror", (thrown) => faults.push(String(thrown.error().stack)));
  context.on("console", (message) => {
    if (message.text().includes("Content Security Policy")) faults.push(message.text());
  });
}

export const test = base.extend<TestFixtures, { demo: Demo }>({
  // All tests share it, so each makes customers of its own and ends its leases.
  demo: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern.
    async ({}, use) => {
      const demo = await Demo.make();
      try {
        await demo.start();
        await use(demo);
      } finally {
        await demo.remove();
      }
    },
    { scope: "worker", timeout: 180_000 },
  ],

  // eslint-disable-next-line no-empty-pattern -- As above.
  install: async ({}, use) => {
    const install = await Install.make();
    await use(install);
    await install.remove();
  },

  faults: [
    async ({ context }, use) => {
      const faults: string[] = [];
      watch(context, faults);
      await use(faults);
      expect(faults).toEqual([]);
    },
    { auto: true },
  ],

  anotherPage: async ({ browser, faults }, use) => {
    const contexts: BrowserContext[] = [];
    await use(async () => {
      const context = await browser.newContext();
      contexts.push(context);
      watch(context, faults);
      return context.newPage();
    });
    for (const context of contexts) await context.close();
  },
});

export { expect };
