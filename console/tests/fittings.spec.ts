// Private networks, security groups, public addresses, volumes, buckets and wipe receipts.
import type { Page } from "@playwright/test";
import { Demo } from "./support/cloud";
import { expect, test } from "./support/fixtures";
import { expectErrorState, expectPresentable } from "./support/looks";
import { hasObjectStore, startObjectStore, type ObjectStore } from "./support/object-store";
import { signInCustomer, signInStaff } from "./support/people";
import { confirm, expectScreen, expectState, goTo, press, rowsOf } from "./support/steps";

let demo: Demo;
let store: ObjectStore | undefined;

test.beforeAll(async () => {
  if (hasObjectStore) store = await startObjectStore();
  demo = await Demo.make();
  await demo.start(store?.settings);
});

test.afterAll(async () => {
  await demo.remove();
  await store?.stop();
});

const openTab = (page: Page, name: string) => page.getByRole("tab", { name }).click();

const factOf = (page: Page, name: string) => page.locator(`dt:text-is("${name}") + dd`);

const fill = (page: Page, label: string, text: string) =>
  page.getByLabel(label, { exact: true }).fill(text);

/** Presses a button of the open dialog, which is expected to stay open. */
const attempt = (page: Page, name: string) =>
  page.getByRole("dialog").getByRole("button", { name, exact: true }).click();

test("a lease has a network, an address and a volume, and leaves a receipt", async ({
  page,
  anotherPage,
}) => {
  const staff = await anotherPage();
  await signInStaff(staff, demo);
  const { api } = await signInCustomer(page, demo, { credit: "100" });
  await api("POST", "projects", { name: "research" });
  await api("POST", "volumes", { name: "elsewhere", project: "research", size_bytes: 2 ** 26 });

  await test.step("staff add a pool, and price its addresses", async () => {
    await staff.goto(`${demo.operatorUrl}/networks`);
    await press(staff, "Add pool");
    await fill(staff, "Range", "203.0.113.16/28");
    await confirm(staff, "Add pool");
    await expect(rowsOf(staff, "Address pools")).toContainText([/203.0.113.16\/28.*0 of 16/]);
    await staff.getByRole("link", { name: "prices of storage" }).click();
    await press(staff, "Change the price of public addresses");
    await fill(staff, "Price per address-hour", "0.005");
    await confirm(staff, "Save");
    await expect(staff.getByText("$0.005 per address-hour")).toBeVisible();
    await expectPresentable(staff, "operator-prices");
  });

  await test.step("the customer makes a network, a group and a volume", async () => {
    await page.goto(`${demo.url}/networks`);
    await press(page, "New network");
    await fill(page, "Name", "cluster");
    await fill(page, "Range", "198.51.100.0/24");
    await attempt(page, "Create network");
    await expect(page.getByLabel("Range")).toHaveAccessibleDescription(/is not private/);
    await fill(page, "Range", "10.1.0.0/24");
    await confirm(page, "Create network");

    await press(page, "New security group");
    await fill(page, "Name", "workers");
    await press(page, "Add a rule");
    await press(page, "Add a rule");
    const second = page.getByRole("group", { name: "Rule 2" });
    await second.getByLabel("Ports").fill("8100-8000");
    await second.getByLabel("From").selectOption("Certain addresses");
    await second.getByLabel("Addresses", { exact: true }).fill("198.51.100.0/24");
    await attempt(page, "Create group");
    await expect(page.getByRole("dialog").getByRole("alert")).toContainText("the lower first");
    await expectPresentable(page, "new-group");
    await second.getByLabel("Ports").fill("8000-8100");
    await confirm(page, "Create group");
    await expect(rowsOf(page, "Security groups")).toContainText([
      /TCP on any port from leases with workers.*TCP 8000–8100 from 198.51.100.0\/24/,
    ]);

    await goTo(page, "Storage");
    await press(page, "New volume");
    await fill(page, "Name", "checkpoints");
    await fill(page, "Size", "0.0625");
    await confirm(page, "Create volume");
    await expect(rowsOf(page, "Volumes").first()).toContainText(/checkpoints.*Unplaced.*64 MiB/);
  });

  await test.step("and launches with them", async () => {
    await goTo(page, "Launch");
    await fill(page, "Name", "Train");
    await press(page, "Add a volume");
    await expect(page.getByLabel("Volume", { exact: true }).locator("option")).toHaveText([
      /^checkpoints/,
    ]);
    await page.getByLabel("Private network").selectOption("cluster");
    await fill(page, "Address there", "10.1.0.7");
    await page.getByRole("checkbox", { name: "workers" }).check();
    await fill(page, "Path", "/etc");
    await press(page, "Launch");
    await expect(page.getByText(/the pod needs \/etc/i)).toBeVisible();
    await fill(page, "Path", "/workspace");
    await expectPresentable(page, "launch-with-fittings");
    await press(page, "Launch");
    await expectState(page, "Active");
    await expect(factOf(page, "Volumes")).toHaveText("checkpoints at /workspace");
    await expect(factOf(page, "Network address")).toHaveText("10.1.0.7");
    await expect(factOf(page, "DNS name")).toHaveText("train.internal");
    await expect(factOf(page, "Security groups")).toHaveText("workers");
  });
  const lease = new URL(page.url()).pathname;

  await test.step("a floating address is led to it, and its group is taken off", async () => {
    await goTo(page, "Networks");
    await press(page, "Members of cluster");
    await expect(rowsOf(page, "Members")).toContainText([/10.1.0.7.*train.internal.*workers/]);
    await confirm(page, "Close");
    await press(page, "Reserve address");
    await expect(page.getByRole("dialog")).toContainText("$0.005 per address-hour");
    await confirm(page, "Reserve");
    await page.getByRole("button", { name: /^Attach 203/ }).click();
    await page.getByLabel("Lease", { exact: true }).selectOption("Train");
    await confirm(page, "Attach");
    await expect(rowsOf(page, "Public addresses")).toContainText([/Floating.*Train/]);
    await expectPresentable(page, "networks");
    await page.getByRole("link", { name: "Train" }).click();
    await expect(factOf(page, "Public address")).toContainText("203.0.113.");
    await press(page, "Change groups");
    await page.getByRole("checkbox", { name: "workers" }).uncheck();
    await confirm(page, "Save");
    await expect(factOf(page, "Security groups")).toContainText("nothing comes in");
  });

  await test.step("the volume is copied and grown, and cannot be deleted", async () => {
    await page.getByRole("link", { name: "checkpoints" }).click();
    await expectErrorState(page, page.url());
    await press(page, "Take snapshot");
    await expect(rowsOf(page, "Copies")).toContainText([/Snapshot.*Ready/]);
    await press(page, "Grow");
    await fill(page, "New size", "0.125");
    await confirm(page, "Grow");
    await expect(factOf(page, "Size")).toContainText("128 MiB");
    await expectPresentable(page, "volume");
    await press(page, "Delete volume");
    await attempt(page, "Delete volume");
    await expect(page.getByRole("dialog")).toContainText("is attached to lease Train");
    await confirm(page, "Cancel");
  });

  await test.step("staff see the same, and can change none of it", async () => {
    await openTab(staff, "Volumes");
    await expect(rowsOf(staff, "Volumes").first()).toContainText(/checkpoints.*Ready.*acme.*Train/);
    await staff.getByRole("link", { name: "Train" }).click();
    await expect(factOf(staff, "DNS name")).toHaveText("train.internal");
    await expect(staff.getByRole("button", { name: "Change groups" })).toBeHidden();
    await goTo(staff, "Networks");
    await expect(rowsOf(staff, "Address pools")).toContainText(["1 of 16"]);
    await openTab(staff, "Public addresses");
    await expect(rowsOf(staff, "Public addresses")).toContainText([/acme.*Floating.*Train/]);
  });

  await test.step("stopped, it gives the volume up; terminated, it is wiped", async () => {
    await page.getByRole("link", { name: "Train" }).click();
    await press(page, "Stop");
    await confirm(page, "Stop");
    await press(page, "Change volumes");
    await press(page, "Remove volume 1");
    // This is refused until the node has reported the stop.
    await expect(async () => {
      await attempt(page, "Save");
      await expect(page.getByRole("dialog")).toBeHidden({ timeout: 2000 });
    }).toPass();
    await expect(factOf(page, "Volumes")).toHaveText("None");
    await press(page, "Terminate");
    await confirm(page, "Terminate");
    await expectState(page, "Ended");
    await expect(page.getByText("Everything was erased.")).toBeVisible();
    await expectPresentable(page, "wiped-lease");
    await goTo(page, "Storage");
    await openTab(page, "Wipe receipts");
    await expect(rowsOf(page, "Wipe receipts")).toContainText([lease.split("/")[2] ?? ""]);
    await openTab(page, "Classes and prices");
    await expect(factOf(page, "Durability")).toHaveCount(4);
    await expectPresentable(page, "storage-classes");
  });

  await test.step("the volume outlives it, and goes back to its snapshot", async () => {
    await openTab(page, "Volumes");
    await page.getByRole("link", { name: "checkpoints" }).click();
    // A node that cannot grow a mounted volume has done so by now.
    await expect(factOf(page, "Size")).toHaveText("128 MiB");
    await page.getByRole("button", { name: /^Restore the snapshot/ }).click();
    await confirm(page, "Restore");
    await expect(page.getByText("The volume is being restored.")).toBeVisible();
    await expectState(page, "Ready");
  });

  await test.step("a wipe that failed is the first thing that staff see", async () => {
    const { items } = await demo.operator("GET", "wipe-receipts");
    await staff.route(/wipe-receipts.*result=failed/, (route) =>
      route.fulfill({ json: { items: [{ ...items[0], result: "failed" }], next: null } }),
    );
    await staff.goto(`${demo.operatorUrl}/storage`);
    await expect(rowsOf(staff, "Failed wipes")).toContainText([/Train.*Failed/]);
    await expectPresentable(staff, "operator-failed-wipe");
  });
});

test("a bucket takes objects with its key, and a backup outlives its volume", async ({ page }) => {
  test.skip(!store, "./dev fetches MinIO only with micromamba on PATH");
  const { api } = await signInCustomer(page, demo, { credit: "100" });
  const volume = await api("POST", "volumes", { name: "weights", size_bytes: 2 ** 26 });
  const command = ["sh", "-c", "echo trained >/workspace/model"];
  const order = { offer: "h100", gpus: 1, image: demo.image, command, without_ssh_key: true };
  const lease = await api("POST", "leases", { ...order, volumes: [{ volume: volume.id }] });

  await test.step("a bucket with objects goes only if they are to be erased", async () => {
    await page.goto(`${demo.url}/storage?tab=buckets`);
    await press(page, "New bucket");
    await fill(page, "Name", "datasets");
    await fill(page, "Quota", "1");
    await page.getByLabel("Keep old versions").check();
    await confirm(page, "Create bucket");
    await press(page, "New key");
    await fill(page, "Name", "loader");
    await attempt(page, "Create key");
    const shown = page.getByRole("dialog").locator("code");
    await expect(shown).toHaveCount(3);
    const [secretKey = "", accessKey = ""] = await shown.allInnerTexts();
    await confirm(page, "Done");
    await expect(rowsOf(page, "Buckets")).toContainText([/Ready.*On.*1 GiB/]);
    await expect(rowsOf(page, "Object keys")).toContainText([/Ready/]);
    await expect(page.getByText(secretKey)).toBeHidden();
    store?.put(await rowsOf(page, "Buckets").locator("code").innerText(), accessKey, secretKey);

    await press(page, "Delete datasets");
    await confirm(page, "Delete");
    await expect(rowsOf(page, "Buckets")).toContainText([/empty/]);
    await expectPresentable(page, "buckets");
    await press(page, "Delete datasets");
    await page.getByLabel("Erase all its objects").check();
    await confirm(page, "Delete");
    await expect(page.getByText("No buckets")).toBeVisible();
  });

  await test.step("a deleted volume comes back from its backup", async () => {
    await expect.poll(async () => (await api("GET", `leases/${lease.id}`)).exit_status).toBe(0);
    await page.goto(`${demo.url}/volumes/${volume.id}`);
    await press(page, "Back up now");
    await press(page, "Schedule");
    await page.getByLabel("Back it up").selectOption("Every 6 hours");
    await confirm(page, "Save");
    await expect(factOf(page, "Made")).toHaveText("Every 6 hours");
    await api("DELETE", `leases/${lease.id}`);
    await expect(rowsOf(page, "Copies")).toContainText([/Backup.*Ready/]);
    await expect.poll(async () => (await api("GET", `volumes/${volume.id}`)).leases).toEqual([]);
    await press(page, "Delete volume");
    await confirm(page, "Delete volume");
    await expectState(page, "Wiped");
    await expect(rowsOf(page, "Erasures").last()).toContainText("encryption key");

    await goTo(page, "Storage");
    await expect(rowsOf(page, "Backups of deleted volumes")).toContainText([/weights/]);
    await expectPresentable(page, "storage");
    await page.getByRole("button", { name: /^Restore as new/ }).click();
    await fill(page, "Name", "weights-again");
    await confirm(page, "Create volume");
    await expectScreen(page, "weights-again");
  });
});
