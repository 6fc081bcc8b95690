// A webhook, as its receiver sees it.
import { createServer, type IncomingHttpHeaders } from "node:http";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { expect, test } from "./support/fixtures";
import { expectPresentable } from "./support/looks";
import { signInCustomer } from "./support/people";
import { listen } from "./support/program";
import { confirm, press } from "./support/steps";

test("a webhook is signed, and is sent again after a failure", async ({ page, install }) => {
  const posts: { headers: IncomingHttpHeaders; body: string }[] = [];
  const receiver = createServer(async (request, response) => {
    posts.push({ headers: request.headers, body: await text(request) });
    response.writeHead(posts.length === 1 ? 500 : 204).end();
  }).unref();
  const url = `http://127.0.0.1:${await listen(receiver)}/hooks`;

  await install.start();
  const { org } = await signInCustomer(page, install);
  await page.goto(`${install.url}/webhooks`);

  await test.step("the operator's own network is refused until it is allowed", async () => {
    await press(page, "New webhook");
    await page.getByLabel("URL").fill(url);
    await press(page, "Add webhook");
    await expect(page.getByLabel("URL")).toHaveAttribute("aria-invalid", "true");
    await install.stop();
    await install.start(`webhooks.allow = ["127.0.0.1"]`);
    await press(page, "Add webhook");
  });
  const secret = await page.getByRole("dialog").locator("code").innerText();
  await confirm(page, "Done");

  await install.operator("POST", `organisations/${org}/credits`, { amount: "5" });
  await press(page, "Deliveries");
  await expect(page.getByRole("table", { name: "Deliveries" })).toContainText("Delivered");
  await expectPresentable(page, "deliveries");

  expect(posts).toHaveLength(2);
  expect(posts[1].headers["webhook-id"]).toBe(posts[0].headers["webhook-id"]);
  for (const { body, headers } of posts) {
    const notice = new Webhook(secret).verify(body, headers as Record<string, string>);
    expect(notice).toMatchObject({ type: "credit_posted", org });
  }
  receiver.close();
});
