// The browser tests. They start the program that SUBLET_PROGRAM names, as root in scripts/sandbox.
import { defineConfig } from "@playwright/test";

// A test's page lives for seconds, so optimising its scripts costs more CPU than
// it saves, and so does collecting their garbage early or on several threads.
const V8_FLAGS =
  "--no-maglev --no-opt --no-flush-bytecode --single-threaded-gc --min-semi-space-size=32";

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
      args: ["--disable-gpu", `--js-flags=${V8_FLAGS}`],
    },
  },
});
