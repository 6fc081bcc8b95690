// Usage: node bench/main.js PROGRAM FOLDER [--json]. See bench/console at the repository's root.
import console from "node:console";
import { performance } from "node:perf_hooks";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { fill } from "./fill.js";
import * as measure from "./measure.js";
import { startServer } from "./server.js";

const SIZE = { nodes: 1000, leases: 10_000 };
const REPORT_EVERY_MS = 30_000;
const TARGETS = { first_load_kb: 300, page_turn_ms: 500, shown_ms: 3000, longest_task_ms: 200 };

async function keepReporting(nodes, isOver) {
  for (let turn = 0; !isOver(); turn++) {
    await Promise.all([nodes[turn % nodes.length].report(), sleep(REPORT_EVERY_MS / nodes.length)]);
  }
}

/** A page that is signed in by accepting an invitation. */
async function invitedPage(browser, api, { link }) {
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 } });
  await context.addInitScript(measure.instruments);
  const data = { token: link.split("#")[1], name: "Bench", password: "a long enough password" };
  const reply = await context.request.post(`${api}/invitations/accept`, { data });
  if (!reply.ok()) throw new Error(await reply.text());
  return context.newPage();
}

async function measureAll(browser, { url, operatorUrl, admin }, customer) {
  const invite = (path, email) => admin("POST", path, { email, access: { role: "admin" } });
  const staff = await invitedPage(
    browser,
    `${operatorUrl}/operator/v1`,
    await invite("/invitations", "staff@example.com"),
  );
  const tenant = await invitedPage(
    browser,
    `${url}/v1`,
    await invite(`/organisations/${customer.id}/invitations`, "tenant@example.com"),
  );
  const kb = async (...load) => Math.round((await measure.firstLoadBytes(...load)) / 1000);
  const first_load_kb = {
    storefront: await kb(await browser.newPage(), url, "H100"),
    tenant: await kb(tenant, `${url}/overview`, "train-"),
    operator: await kb(staff, `${operatorUrl}/overview`, "Revenue per hour"),
  };
  for (const context of browser.contexts()) if (context !== staff.context()) await context.close();

  const turn = async (path, turns) =>
    measure.median(await measure.pageTurns(staff, operatorUrl + path, turns));
  const page_turn_ms = {
    nodes: await turn("/nodes", 21),
    leases: await turn("/leases?state=all", 21),
    customers: await turn("/customers", 3),
  };
  const shown_ms = {
    overview: await measure.shown(staff, `${operatorUrl}/overview`, `[aria-label="Active GPUs"]`),
    map: await measure.shown(staff, `${operatorUrl}/map`, `[aria-rowcount="${SIZE.nodes}"]`),
  };
  const longest_task_ms = {
    scrolling: await measure.whileScrolling(staff),
    searching: await measure.whileSearching(staff),
  };
  return {
    first_load_kb,
    page_turn_ms,
    shown_ms,
    longest_task_ms,
  };
}

function print(figures, filled) {
  const titles = {
    first_load_kb: "First load, kB",
    page_turn_ms: "Next page, median ms",
    shown_ms: "Shown, median ms",
    longest_task_ms: "Longest task on the map, ms (0 is under 50)",
  };
  const worst = (name) => Math.max(...Object.values(figures[name]));
  console.log(
    `Filled through the APIs with ${filled.nodes} nodes and ${filled.leases} leases (${filled.live_leases} live) in ${filled.fill_s} s`,
  );
  for (const [name, title] of Object.entries(titles)) {
    const parts = Object.entries(figures[name]).map((part) => part.join(" "));
    console.log(`${title}: ${parts.join(", ")} (target under ${TARGETS[name]})`);
  }
  const met = Object.entries(TARGETS).every(([name, target]) => worst(name) < target);
  const result = {
    ours: worst("first_load_kb"),
    peer: null,
    unit: "kB",
    ratio: null,
    met,
    ...filled,
    ...figures,
  };
  if (process.argv.includes("--json")) console.log(JSON.stringify(result));
}

const [program, folder] = process.argv.slice(2);
const server = await startServer(program, folder, 8470);
try {
  const began = performance.now();
  const { nodes, customers, leases } = await fill(server, SIZE);
  const fill_s = Math.round((performance.now() - began) / 1000);
  const browser = await chromium.launch({ executablePath: "/usr/bin/chromium" });
  let isOver = false;
  const [figures] = await Promise.all([
    measureAll(browser, server, customers[0]).finally(() => ((isOver = true), browser.close())),
    keepReporting(nodes, () => isOver),
  ]);
  const { live_leases } = await server.admin("GET", "/overview");
  print(figures, { nodes: nodes.length, leases, live_leases, fill_s });
} finally {
  await server.stop();
}
