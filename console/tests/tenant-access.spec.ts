// What the console offers to each role, in each organisation, and in each standing.
import { expect, test } from "./support/fixtures";
import { expectPresentable } from "./support/looks";
import { signInCustomer } from "./support/people";
import { expectScreen, press } from "./support/steps";

const SCREENS = {
  member:
    "Overview,Launch,Market,Leases,Clusters,Calendar,Storage,Images,Networks,SSH keys,Tickets,Models,Playground,Batches,Dedicated endpoints,Token usage,Usage,Members,Projects and quotas",
  billing:
    "Overview,Tickets,Models,Token usage,Billing,Usage,Invoices,Supplier,Members,Projects and quotas",
  viewer:
    "Overview,Market,Leases,Clusters,Calendar,Storage,Images,Networks,SSH keys,Models,Batches,Dedicated endpoints,Token usage,Usage,Members,Projects and quotas",
};

for (const [role, screens] of Object.entries(SCREENS)) {
  test(`the ${role} role is offered only screens that work for it`, async ({ page, demo }) => {
    await signInCustomer(page, demo, { role });
    const refused: string[] = [];
    page.on("response", (reply) => {
      if (reply.status() >= 400) refused.push(`${reply.status()} ${reply.url()}`);
    });
    await page.goto(`${demo.url}/api-keys`);
    await expectScreen(page, "No access");
    const links = page.getByRole("navigation", { name: "Main" }).getByRole("link");
    await expect(links).toHaveText(screens.split(","));
    for (const link of await links.all()) {
      await link.click();
      await expect(page).toHaveTitle(new RegExp(`^${await link.innerText()}`));
      await expect(page.locator(".mantine-Skeleton-root")).toHaveCount(0);
      await expect(page.getByRole("button", { name: /^(Invite|New project)$/ })).toBeHidden();
    }
    // That is how the server says that an organisation has not applied.
    expect(refused.filter((reply) => reply !== `404 ${demo.url}/v1/supplier`)).toEqual([]);
  });
}

test("someone in two organisations switches by menu and by link", async ({ page, demo }) => {
  const { org, email } = await signInCustomer(page, demo, { credit: "11" });
  const second = await demo.operator("POST", "organisations", { name: `${email}'s other` });
  const { link } = await demo.operator("POST", `organisations/${second.id}/invitations`, {
    email,
    access: { role: "viewer" },
  });
  await page.goto(link);
  await press(page, "Accept invitation");
  await expect(page.getByRole("link", { name: "Credit: $0.00" })).toBeVisible();

  await page.goto(`${demo.url}/invoices?org=${org}`);
  await expect(page.getByRole("link", { name: "Credit: $11.00" })).toBeVisible();
  await expect(page).toHaveURL(/\/invoices\??$/);
  await expectScreen(page, "Invoices");

  await page.getByRole("button", { name: /^Organisation:/ }).click();
  await page.getByRole("menuitem", { name: second.name }).click();
  await expect(page.getByRole("link", { name: "Credit: $0.00" })).toBeVisible();
  await expectScreen(page, "Overview");
});

test("a suspended organisation is told why, and cannot launch", async ({ page, demo }) => {
  const { org } = await signInCustomer(page, demo);
  await demo.operator("POST", `organisations/${org}/suspend`, { reason: "Complaints of spam" });
  await page.goto(`${demo.url}/launch`);
  await expect(page.getByText("Complaints of spam.")).toBeVisible();
  await expect(page.getByRole("button", { name: "Launch" })).toBeDisabled();
  await expectPresentable(page, "suspended");
});
