// Runs axe in a page. Only what it finds wrong is sent back, since the rest is far larger.
import type { Page } from "@playwright/test";
import type Axe from "axe-core";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { plainlyLegible, type Colours } from "./contrast";

interface Rule {
  id: string;
  impact: string;
  matches(element: Element, ...rest: unknown[]): boolean;
}

declare const axe: typeof Axe & { _audit: { rules: Rule[] }; commons: { color: Colours } };

declare global {
  interface Window {
    loadAxe(): void;
    plainlyLegible: typeof plainlyLegible;
  }
}

const prepared = new WeakSet<Page>();

/** As an init script, axe is sent and compiled once however often the page is loaded. */
async function prepare(page: Page) {
  if (prepared.has(page)) return;
  prepared.add(page);
  const source = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"));
  const script = `window.loadAxe = () => { ${source}\n};
                  window.plainlyLegible = ${plainlyLegible};
                  undefined`;
  await page.addInitScript(script);
  await page.evaluate(script);
}

/** Runs in the page. */
async function analyse(only?: string[]) {
  if (!("axe" in window)) window.loadAxe();
  const { rules } = axe._audit;
  // A rule's impact is fixed, so these could find nothing that counts.
  const lesser = rules.filter(({ impact }) => impact === "minor" || impact === "moderate");
  const contrast = rules.find(({ id }) => id === "color-contrast");
  if (!contrast) throw new Error("axe has no rule for contrast.");
  const { matches } = contrast;
  const isLegible = window.plainlyLegible(axe.commons.color);
  contrast.matches = (element, ...rest) => !isLegible(element) && matches(element, ...rest);
  const { violations } = await axe
    .run(document, {
      ...(only
        ? { runOnly: only }
        : { rules: Object.fromEntries(lesser.map(({ id }) => [id, { enabled: false }])) }),
      reporter: "no-passes",
      resultTypes: ["violations"],
      selectors: false,
    })
    .finally(() => (contrast.matches = matches));
  return violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, any, all, none }) => {
      const reasons = [...any, ...all, ...none].map(({ message }) => message);
      return `${id}: ${html} ${reasons.join("; ")}`;
    }),
  );
}

/** What is serious or critical, by all of axe's rules or by those in `only`. */
export async function seriousViolations(page: Page, only?: string[]): Promise<string[]> {
  await prepare(page);
  return page.evaluate(analyse, only);
}
