// The browser tests. They start the program that SUBLET_PROGRAM names, as root in scripts/sandbox.
import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "tests",
  outputDir: process.env.SUBLET_TEST_RESULTS ?? "test-results",
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  timeout: 300_000,
  expect: { timeout: 30_000 },
  use: {
    viewport: { width: 1360, height: 900 },
    actionTimeout: 30_000,
    timezoneId: "UTC",
    contextOptions: { reducedMotion: "reduce" },
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: process.env.SUBLET_CHROMIUM ?? "/usr/bin/chromium-headless-shell",
      args: ["--disable-gpu"],
    },
  },
});
