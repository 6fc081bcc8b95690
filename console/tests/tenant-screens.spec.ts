// Every screen of the storefront and the tenant console: empty, full and failing.
import { generateKeyPairSync } from "node:crypto";
import { gzipSync } from "node:zlib";
import { expect, test } from "./support/fixtures";
import { expectErrorState, expectPresentable } from "./support/looks";
import { signInCustomer } from "./support/people";
import { confirm, expectScreen, expectState, goTo, press } from "./support/steps";

function publicKey(): string {
  const der = generateKeyPairSync("ed25519").publicKey.export({ type: "spki", format: "der" });
  const blob = Buffer.concat([Buffer.from("\0\0\0\x0bssh-ed25519\0\0\0\x20"), der.subarray(-32)]);
  return `ssh-ed25519 ${blob.toString("base64")} ada@laptop`;
}

test("the first load is under 300 kB compressed", async ({ page, demo, anotherPage }) => {
  const customer = await anotherPage();
  await signInCustomer(customer, demo);
  for (const [visitor, path, last] of [
    [page, "/", page.getByRole("list", { name: "Offers" })],
    [customer, "/overview", customer.getByText("Get started")],
  ] as const) {
    const bodies: Promise<Buffer>[] = [];
    visitor.on("response", (reply) => bodies.push(reply.body()));
    await visitor.goto(demo.url + path);
    await expect(last).toBeVisible();
    visitor.removeAllListeners("response");
    const sizes = (await Promise.all(bodies)).map((body) => gzipSync(body).length);
    const bytes = sizes.reduce((total, size) => total + size);
    console.log(`${path} loads ${bytes} bytes, compressed`);
    expect(bytes).toBeLessThan(300_000);
  }
});

test("an asset comes in the smallest encoding that is asked for", async ({ page, demo }) => {
  await page.goto(demo.url);
  const url = demo.url + (await page.locator("script[src]").getAttribute("src"));
  const ask = (accepted: string) =>
    page.request.get(url, { headers: { "accept-encoding": accepted } });
  const plain = await ask("identity");
  expect(plain.headers()["content-encoding"]).toBeUndefined();
  for (const [accepted, encoding] of [
    ["gzip, deflate", "gzip"],
    ["gzip, deflate, br", "br"],
  ] as const) {
    const reply = await ask(accepted);
    expect(reply.headers()["content-encoding"]).toBe(encoding);
    expect(await reply.text()).toBe(await plain.text());
  }
});

test("the public screens are presentable", async ({ page, demo }) => {
  for (const path of ["", "terms", "sign-in", "forgotten-password", "reset#none", "verify#none"]) {
    await page.goto(`${demo.url}/${path}`);
    await expectPresentable(page, path.split("#")[0] || "storefront");
  }
  await expectScreen(page, "This link does not work");
  await expectErrorState(page, demo.url);
});

test("each list says when it is empty", async ({ page, install }) => {
  await install.start();
  await signInCustomer(page, install);
  await page.goto(install.url);
  await expect(page.getByText("Nothing is on sale yet")).toBeVisible();
  await page.getByRole("link", { name: "Console" }).click();
  for (const [screen, words] of Object.entries({
    Overview: "Get started",
    Launch: "Nothing is on sale yet",
    Market: "Nothing is listed yet",
    Leases: "No leases yet",
    Clusters: "No clusters",
    Calendar: "Nothing is planned in this period",
    Storage: "No volumes",
    Images: "No images",
    Networks: "No private networks",
    "SSH keys": "No SSH keys",
    Tickets: "No tickets yet",
    Billing: "No payments yet",
    Usage: "No usage in this period",
    Invoices: "No invoices yet",
    Supplier: "Apply to be a supplier",
    Members: "No invitations are waiting",
    "API keys": "No API keys",
    Webhooks: "No webhooks",
  })) {
    await goTo(page, screen);
    await expect(page.getByText(words)).toBeVisible();
  }
});

test("the launch form keeps what was typed, and shows errors at fields", async ({ page, demo }) => {
  await signInCustomer(page, demo, { credit: "100" });
  await page.goto(`${demo.url}/launch`);
  await page.getByRole("radio", { name: "Any image" }).check();
  await page.getByLabel("Image name").fill(demo.image);
  const advanced = page.locator("details");
  for (const [label, typed, message] of [
    ["Name", "two words", /cannot be used/],
    ["Number of GPUs", "0", /at least 1/],
    ["SSH public key", "not a key", /key/],
    ["SSH public key", "-----BEGIN OPENSSH PRIVATE KEY-----", /was not sent/],
    ["Command", "echo 'open", /quote/],
    ["Environment", "A=1\nB", /Line 2/],
    ["Secrets", "1ST=x", /not a variable name/],
    ["Public TCP ports", "22", /always published/],
    ["Image name", "Not An Image", /image/i],
  ] as const) {
    const field = page.getByLabel(label, { exact: true });
    await advanced.evaluate((element) => element.setAttribute("open", ""));
    const before = await field.inputValue();
    await field.fill(typed);
    await advanced.evaluate((element) => element.removeAttribute("open"));
    await press(page, "Launch");
    await expect(field).toHaveAttribute("aria-invalid", "true");
    await expect(field).toHaveAccessibleDescription(message);
    await expect(field).toBeFocused();
    await expect(field).toHaveValue(typed);
    await field.fill(before);
  }
});

test("each screen is presentable, and says when it cannot load", async ({ page, demo }) => {
  const { org, api } = await signInCustomer(page, demo, { credit: "250" });
  await api("POST", "projects", { name: "research", gpu_quota: 4 });
  await api("POST", "api-keys", { name: "ci" });
  await api("POST", "invitations", { email: "bob@example.com", access: { role: "viewer" } });
  const lease = await api("POST", "leases", {
    name: "train",
    offer: "h100",
    gpus: 2,
    image: demo.image,
    command: ["sh", "-c", "printf 'epoch 1\\repoch 2\\n\\033[32msaved\\033[0m\\n'; sleep 999"],
    http_ports: [8888],
    ports: [5000],
    without_ssh_key: true,
  });

  await page.goto(`${demo.url}/ssh-keys`);
  await press(page, "Add SSH key");
  await page.getByLabel("Public key").fill(publicKey());
  await confirm(page, "Add key");
  await expect(page.getByRole("table")).toContainText("ada@laptop");

  await page.goto(`${demo.url}/leases/${lease.id}`);
  await expectState(page, "Active");
  await page.getByRole("tab", { name: "Logs" }).click();
  await expect(page.getByRole("log")).toHaveText("epoch 2 saved");
  await page.getByRole("tab", { name: "Terminal" }).click();
  await press(page, "Open terminal");
  await expect(page.getByText("Connected.")).toBeVisible();
  await page.keyboard.type("nvidia-smi -L; printf '\\033[38;2;255;160;0m%s\\033[0m\\n' colour\n");
  await expect(page.locator(".xterm-rows")).toContainText("GPU 1");
  await expectPresentable(page, "lease");

  await press(page, "Open a ticket");
  await page.getByLabel("Subject").fill("Training is slow");
  await page.getByLabel("Message").fill("Each epoch takes twice as long as yesterday.");
  await expectPresentable(page, "new-ticket");
  await confirm(page, "Open ticket");
  await expect(page.getByRole("region", { name: "Timeline entries" })).toContainText("Reserved");
  const ticket = new URL(page.url()).pathname.slice(1);
  await demo.operator("POST", `${ticket}/messages`, { text: "Which data loader do you use?" });
  await page.getByLabel("Reply").fill("The stock one.");
  await press(page, "Send reply");
  await expect(page.getByRole("list", { name: "Conversation" }).locator("li")).toHaveCount(3);

  const invoice = await demo.operator("POST", "invoices", { org });
  const lists =
    "overview launch market leases calendar storage images networks ssh-keys tickets billing usage invoices supplier members projects";
  const settings = "api-keys webhooks audit profile";
  for (const path of [...`${lists} ${settings}`.split(" "), ticket, `invoices/${invoice.id}`]) {
    await expectErrorState(page, `${demo.url}/${path}`);
    await expectPresentable(page, path.replace(/s\/.*/, ""));
  }

  await api("DELETE", `leases/${lease.id}`);
  await expectErrorState(page, `${demo.url}/leases/${lease.id}`);
  await expectState(page, "Ended");
  await expectPresentable(page, "ended-lease");
  await page.goto(`${demo.url}/open-port?lease=${lease.id}&port=8888`);
  await expectScreen(page, "The port cannot be opened");
  await expectPresentable(page, "open-port");
});
