// Models, the playground, token usage, keys' limits, batches and dedicated endpoints.
// Replies come from a stand-in engine, which gives every request 1,000 input tokens, 400 of them
// cached, and 500 output tokens. At the prices below, one request costs $0.054.
import type { Page } from "@playwright/test";
import { createHash } from "node:crypto";
import { text } from "node:stream/consumers";
import { expect, test } from "./support/fixtures";
import { expectPresentable } from "./support/looks";
import { signInCustomer, signInStaff } from "./support/people";
import { CUES, startStandInEngine, type StandInEngine } from "./support/stand-in-engine";
import { confirm, expectScreen, expectState, goTo, press, rowsOf } from "./support/steps";

let engine: StandInEngine;

test.beforeAll(async () => {
  engine = await startStandInEngine();
});

test.afterAll(() => engine.stop());

const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });

async function fill(page: Page, values: Record<string, string>) {
  for (const [label, value] of Object.entries(values)) await field(page, label).fill(value);
}

const unfold = (page: Page, title: string) =>
  page.locator("summary").getByText(title, { exact: true }).click();

/** Presses a button of the open dialog, which is expected to stay open. */
const attempt = (page: Page, name: string) =>
  page.getByRole("dialog").getByRole("button", { name, exact: true }).click();

const factOf = (page: Page, name: string) => page.locator(`dt:text-is("${name}") + dd`);

const statOf = (page: Page, label: string) =>
  page.locator(`main p:text-is("${label}")`).first().locator("../..");

async function say(page: Page, message: string) {
  await field(page, "Message").fill(message);
  await field(page, "Message").press("Enter");
}

const lastReply = (page: Page) => page.getByRole("article", { name: "Reply" }).last();

function batchLine(content: string, settings = {}, url = "/v1/chat/completions") {
  const body = { model: "parrot", messages: [{ role: "user", content }], ...settings };
  return JSON.stringify({ custom_id: content, method: "POST", url, body });
}

async function chooseFile(page: Page, name: string, lines: string[]) {
  const buffer = Buffer.from(lines.join("\n"));
  await page.locator("input[type=file]").setInputFiles({ name, mimeType: "text/plain", buffer });
}

async function downloadOf(page: Page, button: string): Promise<string> {
  const [file] = await Promise.all([page.waitForEvent("download"), press(page, button)]);
  return text(await file.createReadStream());
}

test("a model is put on sale, used and paid for", async ({ page, anotherPage, demo }) => {
  const staff = await anotherPage();
  await signInStaff(staff, demo);
  const { org, api } = await signInCustomer(page, demo, { credit: "100" });
  await api("POST", "projects", { name: "research" });
  // What goes wrong is asked of this one, so that the other's figures stay exact.
  await demo.operator("POST", "models", {
    name: "spare",
    upstreams: [engine.url],
    price_per_million: { input: "1", cached_input: "1", output: "10000" },
    default_output_tokens: 100,
    concurrency: 1,
    most_queued: 0,
  });

  await test.step("staff put it on sale", async () => {
    await staff.goto(`${demo.operatorUrl}/models`);
    await press(staff, "New model");
    await unfold(staff, "Connection");
    await unfold(staff, "Limits");
    await fill(staff, {
      Name: "parrot",
      Upstreams: engine.url.replace("/v1", ""),
      "Upstream key": "the-engines-key",
      Input: "20",
      "Cached input": "5",
      Output: "80",
      "Cost per replica-hour": "2.40",
      "Requests a minute": "600",
    });
    await attempt(staff, "Create model");
    await expect(field(staff, "Upstreams")).toHaveAccessibleDescription(/does not end in \/v1/);
    await expectPresentable(staff, "operator-new-model", "light");
    await fill(staff, { Upstreams: engine.url });
    await confirm(staff, "Create model");
    await expectScreen(staff, "parrot");
    await press(staff, "Change");
    await fill(staff, { "Priority surcharge": "25" });
    await confirm(staff, "Save");
    await expect(factOf(staff, "Priority")).toHaveText("25% more");
    await expect(factOf(staff, "Replica-hour")).toHaveText("Costs $2.40");
  });

  await test.step("the customer sees its prices", async () => {
    await page.goto(`${demo.url}/models`);
    await expect(rowsOf(page, "Models").first().getByRole("cell")).toHaveText([
      "parrot",
      "131,072",
      "$20.00 input$5.00 cached input$80.00 output",
      "$10.00 input$2.50 cached input$40.00 output",
      "$25.00 input$6.25 cached input$100.00 output",
      "600 requests a minute",
      "Try",
    ]);
    await expect(page.getByRole("tabpanel")).toContainText(`${demo.url}/openai/v1/chat/`);
    await expectPresentable(page, "models");
  });

  await test.step("and chats with it", async () => {
    await page.getByRole("link", { name: "Try parrot" }).click();
    await field(page, "Project").selectOption("research");
    await fill(page, { "System prompt": "Be brief.", Temperature: "0.5", "Max tokens": "600" });
    await say(page, "<b>Hello</b>");
    await expect(lastReply(page)).toContainText("You said: <b>Hello</b>");
    await expect(lastReply(page)).toContainText(
      /1,000 input tokens \(400 cached\) · 500 output tokens · \$0\.054 · First token in \d/,
    );
    await say(page, "Again");
    await expect(lastReply(page)).toContainText(/You said: Again.*\$0\.054/);
    expect(engine.requests.at(-1)).toMatchObject({
      key: "Bearer the-engines-key",
      body: {
        temperature: 0.5,
        max_tokens: 600,
        messages: [
          { role: "system", content: "Be brief." },
          { role: "user", content: "<b>Hello</b>" },
          { role: "assistant", content: "You said: <b>Hello</b>" },
          { role: "user", content: "Again" },
        ],
      },
    });
    await expectPresentable(page, "playground");
    const stored = await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]));
    expect(stored).not.toMatch(/Hello|brief/);
    await press(page, "Clear");
    await expect(page.getByText("No messages yet")).toBeVisible();
  });

  await test.step("a reply can be stopped, break off or be refused", async () => {
    const alert = page.getByRole("main").getByRole("alert");
    await field(page, "Model").selectOption("spare");
    await say(page, CUES.stall);
    await expect(lastReply(page)).toContainText("You said: Stall");
    await press(page, "Stop");
    await expect(lastReply(page)).toContainText("Stopped");
    await expect.poll(engine.inFlight).toBe(0);

    await say(page, CUES.breakOff);
    await expect(alert).toContainText("The stand-in ran out of memory.");
    await expect(lastReply(page)).toContainText(/You said: Break off.*Broken off/);

    await fill(page, { "Max tokens": "100000" });
    await say(page, "A long story");
    await expect(alert).toContainText(/not enough credit.*could cost 1000.*Pay in a new tab/);
    await expect(field(page, "Message")).toHaveValue("A long story");

    await fill(page, { "Max tokens": "" });
    const messages = [{ role: "user", content: CUES.hold }];
    const ahead = api("POST", "../openai/v1/chat/completions", { model: "spare", messages });
    await expect.poll(engine.inFlight).toBe(1);
    await press(page, "Send");
    await expect(alert).toContainText(/The model is busy.*queue is full/);
    engine.release();
    await ahead;
  });

  await test.step("a key is held to its limits", async () => {
    await goTo(page, "API keys");
    await press(page, "New API key");
    await unfold(page, "Inference limits");
    await fill(page, { Name: "app", "Requests a minute": "1", "Largest request": "64" });
    await attempt(page, "Create key");
    const key = await page.getByRole("dialog").locator("code").innerText();
    await confirm(page, "Done");
    const ask = () =>
      fetch(`${demo.url}/openai/v1/chat/completions`, {
        method: "POST",
        headers: { Authorization: `Bearer ${key}`, "Content-Type": "application/json" },
        body: JSON.stringify({ model: "parrot", messages: [{ role: "user", content: "Hi" }] }),
      });
    expect([(await ask()).status, (await ask()).status]).toEqual([200, 429]);
    await press(page, "Limits of app");
    await fill(page, { "Requests a minute": "", "Tokens a minute": "50000" });
    await expectPresentable(page, "key-limits", "light");
    await confirm(page, "Save");
    await expect(rowsOf(page, "API keys").getByRole("cell").nth(3)).toHaveText(
      "50,000 tokens a minute64 KiB a request",
    );
  });

  await test.step("a batch's file is checked line by line", async () => {
    await goTo(page, "Batches");
    await press(page, "New batch");
    await chooseFile(page, "images.jsonl", [batchLine("One", {}, "/v1/images")]);
    await attempt(page, "Start batch");
    await expect(page.getByRole("dialog")).toContainText(`each line’s "url", use /v1/chat`);
    await expectPresentable(page, "new-batch", "light");
    const line = batchLine("One");
    await chooseFile(page, "faulty.jsonl", [line, line, "", "{"]);
    await confirm(page, "Start batch");
    await expect(rowsOf(page, "Errors in the file")).toContainText([
      /Line\s2.*line 1 has it too/,
      /Line\s4.*one JSON object/,
    ]);
    await expectPresentable(page, "batch-refused", "light");
  });

  await test.step("a batch that waits for credit is cancelled, and another runs to its end", async () => {
    await goTo(page, "Batches");
    await press(page, "New batch");
    await chooseFile(page, "dear.jsonl", [
      batchLine("One", { model: "spare", max_tokens: 100_000 }),
    ]);
    await confirm(page, "Start batch");
    await expect(page.getByRole("main").getByRole("alert")).toContainText(/held up.*your credit/);
    await press(page, "Cancel batch");
    await confirm(page, "Cancel batch");
    await expectState(page, "Cancelled");

    await goTo(page, "Batches");
    await press(page, "New batch");
    const lines = ["One", "Two", CUES.refuse].map((said) => batchLine(said));
    await chooseFile(page, "nightly.jsonl", lines);
    await confirm(page, "Start batch");
    await expectState(page, "Completed");
    await expect(page.getByText("2 of 3 requests done, 1 failed")).toBeVisible();
    await expect(factOf(page, "Cost")).toHaveText("$0.054");
    const output = await downloadOf(page, "Download output");
    expect(output).toMatch(/You said: One.*\n.*You said: Two/);
    const hash = createHash("sha256").update(output).digest("hex");
    await expect(rowsOf(page, "Files").nth(1)).toContainText(hash);
    expect(await downloadOf(page, "Download errors")).toContain(`"custom_id":"Refuse"`);
    await expectPresentable(page, "batch", "light");
    await goTo(page, "Batches");
    await expect(rowsOf(page, "Batches")).toContainText([
      /nightly.*parrot.*Completed/,
      /dear.*Cancelled/,
      /faulty.*Failed/,
    ]);
    await expectPresentable(page, "batches", "light");
  });

  await test.step("the tokens are counted, and invoiced", async () => {
    await goTo(page, "Token usage");
    await field(page, "Period").selectOption("Last 7 days");
    await field(page, "Model").selectOption("parrot");
    await expect(statOf(page, "Cost")).toContainText("$0.216");
    await expect(statOf(page, "Input tokens")).toContainText("5,0002,000 of them cached");
    await expect(rowsOf(page, "Tokens by model")).toHaveText([
      ["parrot", "Standard", "3", "3,000", "1,200", "1,500", "$0.162"].join(""),
      ["parrot", "Batch", "2", "2,000", "800", "1,000", "$0.054"].join(""),
    ]);
    await expect(rowsOf(page, "Tokens by key")).toHaveText([/^Console.*\.162$/, /^app.*\.054$/]);
    await expect(rowsOf(page, "Tokens by project").filter({ hasText: "research" })).toContainText(
      "$0.108",
    );
    await expect(page.getByRole("img", { name: "Tokens by day, 7,500 tokens" })).toBeVisible();
    await expectPresentable(page, "token-usage");

    const { id } = await demo.operator("POST", "invoices", { org });
    await page.goto(`${demo.url}/invoices/${id}`);
    const line = page
      .getByRole("listitem")
      .filter({ hasText: "0.001 million tokens at $80.00 per million tokens" });
    await line.getByRole("button").click();
    await expect(line.getByRole("columnheader", { name: "Tokens" })).toBeVisible();
  });

  await test.step("staff see what it earned, beside a competitor", async () => {
    await staff.bringToFront();
    await press(staff, "Edit competitors");
    await fill(staff, { Name: "Rival", Input: "30", Output: "75" });
    await expectPresentable(staff, "operator-competitors", "light");
    await confirm(staff, "Save");
    await expect(rowsOf(staff, "Prices")).toHaveText([
      ["You", "$20.00", "$5.00", "$80.00", "$0.27"].join(""),
      ["Rival", "$30.00", "$30.00", "$75.00", "$0.338", "25% more than yours"].join(""),
    ]);
    await expect(statOf(staff, "Revenue")).toContainText("$0.216$0.056 input, $0.16 output");
    await expect(rowsOf(staff, "Timings")).toContainText([/\d m?s/, /\d m?s/, /\d m?s/]);
    await expectPresentable(staff, "operator-model");
    await field(staff, "Chart").selectOption("Latency");
    await expect(staff.getByRole("img", { name: "Latency by day" })).toBeVisible();
    await press(staff, "Remove");
    await confirm(staff, "Remove");
    await expect(rowsOf(staff, "Models")).toHaveText([/^spare/]);
  });
});

test("a customer runs an endpoint, which staff see", async ({ page, anotherPage, demo }) => {
  const staff = await anotherPage();
  await signInStaff(staff, demo);
  const { api } = await signInCustomer(page, demo, { credit: "100" });

  await test.step("it starts with no replicas", async () => {
    await page.goto(`${demo.url}/endpoints`);
    await press(page, "New endpoint");
    await field(page, "Offer").selectOption("h100-share");
    await field(page, "GPUs a replica").selectOption("0.25");
    await unfold(page, "Pod");
    await fill(page, {
      Name: "mine",
      Weights: "example/tiny",
      Image: demo.image,
      Arguments: "--note 'two words'",
      Secrets: "HF_TOKEN=not-a-real-one",
      "Fewest replicas": "0",
      "Most replicas": "33",
    });
    await attempt(page, "Create endpoint");
    await expect(field(page, "Most replicas")).toHaveAccessibleDescription(/Use 1 to 32/);
    await expectPresentable(page, "new-endpoint", "phone");
    await fill(page, { "Most replicas": "2" });
    await confirm(page, "Create endpoint");
    await expectState(page, "Idle");
    await press(page, "Change");
    await unfold(page, "Requests");
    await fill(page, { Context: "1024" });
    await confirm(page, "Save");
    await expect(factOf(page, "Context")).toHaveText("1,024 tokens");
    expect(await api("GET", "endpoints/mine")).toMatchObject({
      deployment: { gpus: 0.25, arguments: ["--note", "two words"] },
      secret_names: ["HF_TOKEN"],
      scaling: { min_replicas: 0, max_replicas: 2 },
    });
  });

  // The demo's image has no engine, so no replica becomes ready.
  await test.step("a request waits for one, which fails", async () => {
    await page.getByRole("link", { name: "Try" }).click();
    await say(page, "Hello");
    await expect(lastReply(page)).toContainText("starting a replica");
    await goTo(page, "Dedicated endpoints");
    await expect(rowsOf(page, "Dedicated endpoints")).toContainText([/vLLM on ¼ × h100-share/]);
    await expectPresentable(page, "endpoints", "light");
    await page.getByRole("link", { name: "mine" }).click();
    await expect(page.getByRole("alert").getByText("A replica could not be started")).toBeVisible();
    await expectPresentable(page, "endpoint", "light");
  });

  await test.step("staff cannot change it, and the customer removes it", async () => {
    await staff.goto(`${demo.operatorUrl}/models`);
    await expectPresentable(staff, "operator-models", "light");
    await staff.getByRole("link", { name: "mine" }).click();
    await expect(staff.getByRole("button", { name: "Remove" })).toBeVisible();
    await expect(staff.getByRole("button", { name: "Change" })).toBeHidden();
    await expectPresentable(staff, "operator-endpoint", "light");
    await press(page, "Remove");
    await confirm(page, "Remove");
    await expect(page.getByText("No dedicated endpoints")).toBeVisible();
  });

  await test.step("staff deploy a model with the same fields", async () => {
    await goTo(staff, "Models");
    await press(staff, "New model");
    await field(staff, "Served by").selectOption("deployment");
    await field(staff, "Offer").selectOption("h100");
    await fill(staff, {
      Name: "house",
      Weights: "example/tiny",
      "Fewest replicas": "0",
      Input: "1",
      Output: "2",
    });
    await confirm(staff, "Create model");
    await expect(factOf(staff, "GPUs")).toHaveText("1 × h100 a replica");
  });
});
