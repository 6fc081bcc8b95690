// Staff see to servers, a node's certificate and the launch checklist.
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Json } from "./support/cloud";
import { expect } from "./support/fixtures";
import { test } from "./support/host";
import { expectPresentable } from "./support/looks";
import { signInStaff } from "./support/people";
import { confirm, expectScreen, press, rowsOf } from "./support/steps";

test("only an admin removes a silent server", async ({ page, install, anotherPage }) => {
  await install.start();
  const [gone] = (await install.operator("GET", "servers")).items;
  await install.stop();
  // Without its id it starts as another server.
  rmSync(join(install.folder, "data", "server.id"));
  await install.start();

  const viewer = await anotherPage();
  await signInStaff(viewer, install, "support");
  await viewer.goto(`${install.operatorUrl}/servers`);
  await expect(rowsOf(viewer, "Servers")).toContainText([/Silent/, /Online.*Lead/]);
  await expect(viewer.getByRole("button", { name: /^Remove/ })).toHaveCount(0);
  await viewer.close();

  await signInStaff(page, install);
  await page.goto(`${install.operatorUrl}/servers`);
  await expect(rowsOf(page, "Servers").first()).toContainText(gone.id);
  await expectPresentable(page, "operator-servers-silent");
  await press(page, `Remove ${gone.name}`);
  await expect(page.getByRole("dialog")).toContainText(/duties pass on.*from their backups/);
  await confirm(page, "Remove server");
  await expect(rowsOf(page, "Servers")).toHaveText([/Online/]);
});

test("a revoked node returns with the command shown", async ({ page, install, joinHost }) => {
  await install.start();
  await joinHost((await install.operator("POST", "join-tokens", {})).token);
  const nodes = async () => (await install.operator("GET", "nodes")).items;
  await expect.poll(nodes).toMatchObject([{ online: true }]);
  const [{ id }] = await nodes();

  await signInStaff(page, install);
  await page.goto(`${install.operatorUrl}/nodes/${id}`);
  await press(page, "Revoke certificate");
  const dialog = page.getByRole("dialog");
  await dialog.getByRole("button", { name: "Revoke certificate" }).click();
  const command = await dialog.getByText("sublet agent --join").innerText();
  expect(await nodes()).toMatchObject([{ online: false }]);
  await expectPresentable(page, "operator-node-revoked");
  await joinHost(/--join (\S+)/.exec(command)?.[1] ?? command);
  await expect.poll(nodes).toMatchObject([{ id, online: true }]);
});

test("the checklist counts what is left, and shows only text", async ({ page, install }) => {
  await install.start();
  await signInStaff(page, install);
  await page.goto(install.operatorUrl);
  await page.getByRole("link", { name: "launch checklist" }).click();
  await expectScreen(page, "Launch checklist");
  const { items } = await install.operator("GET", "launch-checklist");
  const left = items.flatMap((item: Json) => item.to_do).length;
  const main = page.getByRole("main");
  await expect(main.getByRole("status")).toContainText(`${left} things to do`);
  await expect(main.getByRole("listitem")).toHaveCount(left);
  await expect(main.locator("code").getByText("sublet admin offers create")).toBeVisible();
  await expectPresentable(page, "operator-checklist-new");

  const settled = { ...items[0], answer: ["<b>Sold</b> as `<i>`."], to_do: [] };
  const json = { ready: true, items: [settled] };
  await page.route("**/launch-checklist", (route) => route.fulfill({ json }));
  await page.reload();
  await expect(main.getByRole("status")).toContainText("Ready to launch");
  await expect(main.getByText("<b>Sold</b> as <i>.").locator("code")).toHaveText("<i>");
});
