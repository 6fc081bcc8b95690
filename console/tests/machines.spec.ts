// Disk images, offers of VMs and servers, and a server from enrolment to its order. Nothing boots.
import type { Page } from "@playwright/test";
import { createHash } from "node:crypto";
import { createServer } from "node:http";
import type { Json } from "./support/cloud";
import { test as base, expect } from "./support/fixtures";
import { expectPresentable } from "./support/looks";
import { SERVER, startMetal } from "./support/metal";
import { signInCustomer, signInStaff } from "./support/people";
import { listen } from "./support/program";
import { confirm, expectScreen, press, rowsOf } from "./support/steps";

// A raw disk is taken if its first sector ends as a partition table does.
const DISK = Buffer.alloc(2 ** 20).fill(Buffer.from([0x55, 0xaa]), 510, 512);
const CHECKSUM = createHash("sha256").update(DISK).digest("hex");

const test = base.extend<{ files: string; metal: Awaited<ReturnType<typeof startMetal>> }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern.
  files: async ({}, use) => {
    const server = createServer(({ url }, reply) =>
      reply.end(url === "/SHA256SUMS" ? `${CHECKSUM}  disk.raw\n` : DISK),
    );
    await use(`http://127.0.0.1:${await listen(server)}`);
    server.close();
  },
  // eslint-disable-next-line no-empty-pattern -- As above.
  metal: async ({}, use) => {
    const metal = await startMetal();
    await use(metal);
    await metal.stop();
  },
});

const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });

async function fill(page: Page, values: Record<string, string>) {
  for (const [label, value] of Object.entries(values)) await field(page, label).fill(value);
}

async function addImage(page: Page, Name: string, URL: string, Checksum: string) {
  await press(page, "Add image");
  await fill(page, { Name, URL, Checksum, "Default user": "debian" });
  await confirm(page, "Fetch and check");
}

/** Shows the open lease as it would be with these fields, which only a boot could give it. */
async function showLeaseAs(page: Page, lease: Json) {
  await page.route(
    ({ pathname }) => pathname === `/v1/leases/${lease.id}`,
    (route) =>
      route.request().url().includes("after_revision") ? undefined : route.fulfill({ json: lease }),
  );
  await page.reload();
}

async function bodySentBy(page: Page, path: string, send: () => Promise<void>) {
  const request = page.waitForRequest(
    (each) => each.method() === "POST" && each.url().endsWith(path),
  );
  await send();
  return (await request).postDataJSON();
}

test("a server is enrolled, and ordered with an image from the catalogue", async ({
  page: staff,
  anotherPage,
  install,
  files,
  metal,
}) => {
  await install.start(`webhooks.allow = ["127.0.0.1"]
    fleet.sell_simulated = true
    ${metal.settings}`);
  const page = await anotherPage();
  await signInStaff(staff, install);
  const { api } = await signInCustomer(page, install, { credit: "500" });
  const bmcPassword = async () =>
    (await install.operator("POST", "metal/big-1/bmc-password", {})).password;

  await test.step("enrolment needs the erase agreed to", async () => {
    await staff.goto(`${install.operatorUrl}/metal`);
    await press(staff, "Enrol a server");
    await field(staff, "Certificate to trust").selectOption("any");
    await fill(staff, {
      Name: "big-1",
      "BMC’s URL": metal.url,
      "Server’s serial number": SERVER.serial,
      "BMC user": "admin",
      "BMC password": SERVER.password,
      "Tenants’ address": "127.0.0.21/8",
      Gateway: "127.0.0.1",
      Switch: "spine",
      "Switch port": "swp1",
      "MAC address": SERVER.mac,
    });
    await press(staff, "Enrol and erase");
    const agreement = staff.getByLabel("Erase every drive");
    await expect(agreement).toBeFocused();
    await agreement.check();
    await press(staff, "Enrol and erase");
    await expect(field(staff, "Switch")).toHaveAccessibleDescription(/no metal.switches.spine/);
    await expectPresentable(staff, "metal-enrol", "light");
    await fill(staff, { Switch: "leaf" });
    await confirm(staff, "Enrol and erase");
    await expectScreen(staff, "big-1");
    await metal.erase();
  });

  await test.step("an image is checked against its checksum", async () => {
    await staff.goto(`${install.operatorUrl}/images`);
    await addImage(staff, "small", `${files}/disk.raw`, `${files}/SHA256SUMS`);
    await page.goto(`${install.url}/images`);
    await addImage(page, "mine", `${files}/disk.raw`, "0".repeat(64));
    await expect(rowsOf(staff, "Images").first()).toContainText("Ready");
    await expect(rowsOf(page, "Images").last()).toContainText(`should be sha256:000`);
    await expect(page.getByRole("button", { name: "Delete small" })).toHaveCount(0);
    await expectPresentable(page, "images-added", "light");
    await press(page, "Delete mine");
    await confirm(page, "Delete");
    await expect(rowsOf(page, "Images")).toHaveCount(1);
    await press(page, "Details of small");
    await expect(page.getByRole("dialog")).toContainText(CHECKSUM);

    await press(staff, "Deprecate small");
    await confirm(staff, "Deprecate");
    await expect(rowsOf(staff, "Images").first()).toContainText("Deprecated");
    await press(staff, "Reinstate small");
    await confirm(staff, "Reinstate");
  });

  await test.step("the server's page has its parts and password, and sets a baseline", async () => {
    await staff.goto(`${install.operatorUrl}/metal/big-1`);
    await expect(rowsOf(staff, "Log").first()).toContainText("It matches its baseline");
    await expectPresentable(staff, "metal-node", "light");
    await press(staff, "BMC password");
    await press(staff, "Reveal");
    await expect(staff.getByRole("dialog")).toContainText(await bmcPassword());
    await confirm(staff, "Done");
    await press(staff, "Set baseline");
    await press(staff, "Add a setting");
    await confirm(staff, "Save");
    await staff.goto(`${install.operatorUrl}/metal?tab=baselines`);
    await expect(rowsOf(staff, "Baselines")).toContainText(/2 versions.*1 setting/);
  });

  await test.step("an offer names its product", async () => {
    await staff.goto(`${install.operatorUrl}/offers`);
    await press(staff, "New offer");
    await fill(staff, { Name: "vm", "GPU model": "H100", "Price per GPU-hour": "2.80" });
    await field(staff, "Product").selectOption("vm");
    await staff.getByLabel("One tenant per host").check();
    await confirm(staff, "Put on sale");
    await expect(rowsOf(staff, "Offers")).toContainText("Virtual machineOne tenant per host");
    const whole = { id: "whole", product: "metal", gpu_model: "H100", price_per_gpu_hour: "3" };
    await install.operator("POST", "offers", whole);
  });

  await test.step("the launch form asks only for what the product has", async () => {
    await page.goto(`${install.url}/launch?offer=vm`);
    await page.getByLabel("Give it a public address").check();
    await page.getByRole("radio", { name: "Dedicated server" }).check();
    await expect(page.getByLabel("Give it a public address")).toHaveCount(0);
    await expect(field(page, "Number of GPUs").locator("option")).toHaveText(["2"]);
    await press(page, "Launch");
    await expect(field(page, "Disk image")).toBeFocused();
    await expect(field(page, "SSH public key")).toHaveAccessibleDescription(/Nobody could log in/);
    await field(page, "Disk image").selectOption({ label: "small" });
    await fill(page, { Name: "mine", Hostname: "trainer", "User data": "#cloud-config\n" });
    await expectPresentable(page, "launch-server", "light");
    await press(page, "Launch");
    await expectScreen(page, "mine");
    await expect(page.getByRole("tab")).toHaveText(["Console log"]);
    await expect(page.getByText("trainer")).toBeVisible();
  });

  await test.step("a server can be reinstalled, and a VM has a serial console", async () => {
    const lease = { ...(await api("GET", "leases/mine")), state: "active" };
    const button = (name: string) => page.getByRole("button", { name, exact: true });
    await showLeaseAs(page, lease);
    await press(page, "Reinstall");
    await fill(page, { "User data": "#!/bin/sh\n" });
    const sent = await bodySentBy(page, "/reinstall", () => press(page, "Erase and reinstall"));
    expect(sent).toEqual({ image: null, user_data: "#!/bin/sh\n" });
    await expect(button("Stop")).toHaveCount(0);

    await showLeaseAs(page, { ...lease, product: "vm" });
    await expect(page.getByRole("tab")).toHaveText(["Serial console", "Console log"]);
    await expect(button("Stop")).toBeVisible();
    await expect(button("Reinstall")).toHaveCount(0);
    await expectPresentable(page, "vm-lease", "light");
    await press(page, "Reboot");
    await bodySentBy(page, "/reboot", () =>
      page.getByRole("dialog").locator(button("Reboot")).click(),
    );
  });

  await test.step("a rejected BMC password needs a person, who puts it right", async () => {
    const password = await bmcPassword();
    await install.operator("POST", "metal/big-1/retry", { bmc_password: "not this one" });
    await api("DELETE", "leases/mine");
    await expect
      .poll(async () => (await install.operator("GET", "metal/big-1")).trouble)
      .toBeTruthy();
    await staff.goto(`${install.operatorUrl}/metal`);
    await expect(rowsOf(staff, "Servers")).toContainText("The BMC rejected the password");
    await staff.getByRole("link", { name: "big-1" }).click();
    await press(staff, "Retry");
    await fill(staff, { "BMC password": password });
    await confirm(staff, "Erase and retry");
    await expect(staff.getByText("Needs a person", { exact: true })).toBeHidden();
    await metal.erase();
  });
});
