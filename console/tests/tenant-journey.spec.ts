// A customer's first visit, from the storefront to an invoice, against the demo.
import { readFileSync } from "node:fs";
import { joinWords } from "../src/forms/parsing";
import { expect, test } from "./support/fixtures";
import { signIn, unique } from "./support/people";
import { WEB_SERVER } from "./support/pod";
import { confirm, expectScreen, expectState, fillSignUp, goTo, press } from "./support/steps";

test("a newcomer signs up, works in a pod and reads the invoice", async ({
  page,
  demo,
  anotherPage,
}) => {
  const organisation = unique("newcomer");
  const email = `${organisation}@example.com`;

  await test.step("signs up from the storefront", async () => {
    await page.goto(demo.url);
    const offer = page.getByRole("list", { name: "Offers" }).getByRole("listitem").first();
    await expect(offer).toContainText("$2.40");
    await expect(offer).toContainText(/\d GPUs free/);
    await expect(page.getByRole("list", { name: "Shared with" }).first()).toContainText("kernel");
    await page.getByRole("link", { name: "Create an account" }).click();
    await fillSignUp(page, `  ${email.toUpperCase()} `, organisation);
    await press(page, "Create account");
    await expectScreen(page, "Check your mail");
  });

  await test.step("verifies, and gets credit from the operator", async () => {
    await page.goto(await demo.mailedLink(email, "/verify"));
    await expectScreen(page, "Overview");
    await expect(page.getByRole("link", { name: "Credit: $0.00" })).toBeVisible();
    await demo.operator("POST", `organisations/${organisation}/approve`);
    await demo.operator("POST", `organisations/${organisation}/credits`, { amount: "50" });
    await page.reload();
    await expect(page.getByRole("link", { name: "Credit: $50.00" })).toBeVisible();
  });

  await test.step("launches, having seen the cost", async () => {
    await goTo(page, "Launch");
    await page.getByRole("radio", { name: "Any image" }).check();
    await page.getByLabel("Image name").fill(demo.image);
    await page.getByLabel("Number of GPUs").fill("2");
    await page.getByLabel("Name", { exact: true }).fill("first");
    await page.getByText("Advanced").click();
    await page.getByLabel("Command", { exact: true }).fill(joinWords(["sh", "-c", WEB_SERVER]));
    await page.getByLabel("Secrets").fill("GREETING=Hello from the pod");
    await page.getByLabel("HTTP ports").fill("8000");
    await expect(page.getByRole("status", { name: "Cost" })).toHaveText("$4.80 per hour");
    await press(page, "Launch");
    await expectState(page, "Active");
    await expect(page.getByText(/^ssh .*127\.0\.0\.1/)).toBeVisible();
  });

  await test.step("types in the terminal, and reads the logs and charts", async () => {
    await press(page, "Open terminal");
    await expect(page.getByText("Connected.")).toBeVisible();
    await page.keyboard.type("echo $(nvidia-smi -L | wc -l) GPUs, größe $((6 * 7))\n");
    await expect(page.locator(".xterm-rows")).toContainText("2 GPUs, größe 42");
    await page.keyboard.press("Shift+Tab");
    await expect(page.getByRole("tab", { name: "Terminal" })).toBeFocused();
    await page.keyboard.press("ArrowRight");
    await expect(page.getByRole("log")).toContainText("serving on port 8000");
    await page.keyboard.press("ArrowLeft");
    await page.locator(".xterm").click();
    await page.keyboard.type("exit\n");
    await expect(page.getByText("The shell has ended.")).toBeVisible();
    await expect(page.getByRole("img", { name: /^GPU memory over time/ })).toBeVisible();
  });

  await test.step("opens an HTTP port, on another origin that needs a sign-in", async () => {
    const opening = page.context().waitForEvent("page");
    await page.getByRole("link", { name: "Open port 8000" }).click();
    const served = await opening;
    await expectScreen(served, "Hello from the pod");
    expect(new URL(served.url()).hostname).not.toBe(new URL(demo.url).hostname);
    const answer = await served.evaluate(() => {
      const socket = new WebSocket(`ws://${location.host}/socket`);
      socket.onopen = () => socket.send("ping");
      return new Promise((resolve) => {
        socket.onmessage = ({ data }) => resolve(data);
        socket.onclose = ({ code }) => resolve(code);
      });
    });
    expect(answer).toBe("pong");

    const stranger = await anotherPage();
    await stranger.goto(served.url());
    await expectScreen(stranger, "Sign in");
    await signIn(stranger, email);
    await expectScreen(stranger, "Hello from the pod");
    await served.close();
  });

  await test.step("stops, starts and terminates", async () => {
    for (const [button, state] of [
      ["Stop", "Stopped"],
      ["Start", "Active"],
      ["Terminate", "Ended"],
    ]) {
      await press(page, button);
      await confirm(page, button);
      await expectState(page, state);
    }
  });

  await test.step("exports usage", async () => {
    await goTo(page, "Usage");
    await page.getByRole("tab", { name: "By lease" }).click();
    await expect(page.getByRole("table", { name: "Usage by lease" })).toContainText("2 × h100");
    const saving = page.waitForEvent("download");
    await press(page, "Export CSV");
    expect(readFileSync(await (await saving).path(), "utf8")).toContain(`"first","h100",2,`);
  });

  await test.step("opens the invoice down to its events", async () => {
    const invoice = await demo.operator("POST", "invoices", { org: organisation });
    await goTo(page, "Invoices");
    await page.getByRole("link", { name: `Invoice ${invoice.number}` }).click();
    const line = page.getByRole("list", { name: "Lines" }).getByRole("listitem").first();
    await expect(line).toContainText("2 GPUs (h100)");
    await line.getByRole("button", { name: /\d events?/ }).click();
    await expect(line.getByRole("table")).toContainText(invoice.lines[0].event_ids[0]);
  });
});
