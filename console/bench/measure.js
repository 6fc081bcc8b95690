// What is measured in the browser. Times are taken inside the page, and end at a painted frame.
/* global document, performance, PerformanceObserver, requestAnimationFrame, setTimeout, window */

const SEARCHES = ["rack7", "garnet", "train-99", "no such thing", "helix vision"];

export function median(values) {
  return Math.round([...values].sort((a, b) => a - b)[values.length >> 1]);
}

/** Runs in each page before its own scripts. */
export function instruments() {
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  window.until = async (holds) => {
    const deadline = performance.now() + 60_000;
    while (!holds()) {
      if (performance.now() > deadline) throw new Error(`never held: ${holds}`);
      await frame();
    }
    await frame();
    return performance.now();
  };
  window.longTasks = [];
  new PerformanceObserver((list) =>
    window.longTasks.push(...list.getEntries().map(({ duration }) => duration)),
  ).observe({ type: "longtask" });
}

/** Every byte that arrives, headers and API replies included, until the first screen is whole. */
export async function firstLoadBytes(page, url, text) {
  const devtools = await page.context().newCDPSession(page);
  let bytes = 0;
  devtools.on("Network.loadingFinished", ({ encodedDataLength }) => (bytes += encodedDataLength));
  await devtools.send("Network.enable");
  await devtools.send("Network.clearBrowserCache");
  await page.goto(url, { waitUntil: "networkidle" });
  await page.getByText(text).first().waitFor();
  await devtools.detach();
  return bytes;
}

/** From a click on Next to the new rows, for each of the first pages. */
export async function pageTurns(page, url, turns) {
  await page.goto(url);
  return page.evaluate(async (turns) => {
    const firstRow = () => document.querySelector("tbody a")?.href;
    const times = [];
    await window.until(firstRow);
    while (times.length < turns) {
      const [before, began] = [firstRow(), performance.now()];
      document.querySelector("nav[aria-label$=pages] button:last-child").click();
      times.push((await window.until(() => firstRow() !== before)) - began);
    }
    return times;
  }, turns);
}

/** From asking for the page to its showing `selector`, with scripts cached: the median of five. */
export async function shown(page, url, selector) {
  const times = [];
  while (times.length < 5) {
    await page.goto(url, { waitUntil: "commit" });
    times.push(
      await page.evaluate(
        (selector) => window.until(() => document.querySelector(selector)),
        selector,
      ),
    );
  }
  return median(times);
}

/** Zero means that no task reached 50 ms, the least that the browser reports. */
async function longestTask(page, work) {
  await page.evaluate(() => (window.longTasks.length = 0));
  await work();
  await page.waitForTimeout(200);
  return page.evaluate(() => Math.round(Math.max(0, ...window.longTasks)));
}

/** It turns the wheel to the end of the map, for long enough that the map is also refreshed. */
export function whileScrolling(page) {
  return longestTask(page, async () => {
    const grid = page.getByRole("grid");
    await grid.hover();
    while (
      await grid.evaluate((grid) => grid.scrollTop + grid.clientHeight < grid.scrollHeight - 1)
    ) {
      await page.mouse.wheel(0, 240);
      await page.waitForTimeout(30);
    }
  });
}

export function whileSearching(page) {
  return longestTask(page, async () => {
    const box = page.getByLabel("Search the map");
    for (const words of SEARCHES) {
      await box.pressSequentially(words, { delay: 60 });
      await page.getByText(/ of [\d,]+ nodes/).waitFor();
      await box.clear();
      await page.getByText(/^[\d,]+ nodes/).waitFor();
    }
  });
}
