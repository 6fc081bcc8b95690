// A cluster from its order to its deletion. Its control plane is real, and its worker never boots.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Demo } from "./support/cloud";
import { expect, test } from "./support/fixtures";
import { expectPresentable } from "./support/looks";
import { signInCustomer, signInStaff } from "./support/people";
import { listen } from "./support/program";
import { confirm, expectState, press, rowsOf } from "./support/steps";

const PROGRAMS = fileURLToPath(new URL("../../build/tools/kubernetes", import.meta.url));
const DISK = Buffer.alloc(2 ** 20).fill(Buffer.from([0x55, 0xaa]), 510, 512);

async function sellWorkers(demo: Demo) {
  // In this test's own mount namespace, QEMU only waits to be told to power off.
  const qemu = join(demo.folder, "qemu");
  writeFileSync(qemu, "#!/bin/bash\nuntil read -rd } c <&101; [[ $c == *down* ]]; do :; done\n", {
    mode: 0o755,
  });
  expect(existsSync("/run/sublet-sandbox")).toBe(true);
  execFileSync("mount", ["--bind", qemu, "/usr/bin/qemu-system-x86_64"]);
  await demo.start(`clusters = { programs = "${PROGRAMS}", listen = "127.0.0.1" }`);
  const files = createServer((_, reply) => reply.end(DISK)).unref();
  const url = `http://127.0.0.1:${await listen(files)}/disk`;
  const checksum = createHash("sha256").update(DISK).digest("hex");
  const { id } = await demo.operator("POST", "images", {
    name: "worker",
    user: "root",
    url,
    checksum,
  });
  await expect.poll(async () => (await demo.operator("GET", `images/${id}`)).state).toBe("ready");
  await demo.operator("POST", "offers", {
    id: "vm",
    product: "vm",
    gpu_model: "H100",
    price_per_gpu_hour: "3",
  });
}

test("a cluster is ordered, opened, backed up, scaled and deleted", async ({
  page,
  anotherPage,
}) => {
  test.skip(!existsSync(PROGRAMS), "./dev fetches Kubernetes only with micromamba");
  const demo = await Demo.make();
  try {
    await sellWorkers(demo);
    await signInCustomer(page, demo, { credit: "500" });
    await page.goto(`${demo.url}/clusters`);
    await press(page, "New cluster");
    await page.getByLabel("Name", { exact: true }).fill("My Lab");
    await page.getByLabel("Kubernetes version").selectOption("1.33");
    await page.getByLabel("Offer", { exact: true }).selectOption("vm");
    await page.getByLabel("GPUs of each worker").selectOption("8");
    await page.getByLabel("Disk image").selectOption({ label: "worker" });
    await press(page, "Order cluster");
    await expect(page.getByRole("dialog")).toContainText("small letters");
    await page.getByLabel("Name", { exact: true }).fill("lab");
    await confirm(page, "Order cluster");
    await expectState(page, "Ready");

    const saved = page.waitForEvent("download");
    await press(page, "Kubeconfig");
    const kubeconfig = await (await saved).path();
    expect(readFileSync(kubeconfig, "utf8")).toContain("client-key-data");
    const cache = `--cache-dir=${demo.folder}/cache`;
    const kubectl = [`--kubeconfig=${kubeconfig}`, cache, "get", "namespaces"];
    expect(String(execFileSync(`${PROGRAMS}/1.34/bin/kubectl`, kubectl))).toContain("kube-system");

    await press(page, "Back up now");
    await expect(rowsOf(page, "Backups").first()).toContainText("On request");
    await expect(page.getByRole("button", { name: "Upgrade to 1.34" })).toBeVisible();
    await expectPresentable(page, "cluster");

    await press(page, "Scale main");
    await page.getByRole("dialog").getByLabel("Workers").fill("2");
    await press(page, "Scale");
    await expect(page.getByRole("dialog").getByRole("alert")).toContainText(/pool main/i);
    await press(page, "Cancel");
    await rowsOf(page, "Workers").getByRole("button", { name: /^Drop/ }).click();
    await confirm(page, "Drop");
    await expect(page.getByText("No workers")).toBeVisible();

    const staff = await anotherPage();
    await signInStaff(staff, demo);
    await staff.goto(`${demo.operatorUrl}/clusters`);
    await expect(rowsOf(staff, "Clusters")).toContainText("Kubernetes 1.33");
    await press(page, "Delete");
    await confirm(page, "Delete");
    await expect(page.getByText("No clusters")).toBeVisible({ timeout: 60_000 });
  } finally {
    await demo.remove();
  }
});
