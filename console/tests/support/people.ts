// Puts a signed-in customer or member of staff in a browser, by the shortest way.
import { expect, type Page } from "@playwright/test";
import { randomBytes } from "node:crypto";
import type { Cloud, Json } from "./cloud";

export const PASSWORD = "correct horse battery";

export function unique(prefix: string): string {
  return `${prefix}-${randomBytes(3).toString("hex")}`;
}

/** Calls the API under `root`, such as `${cloud.url}/v1`, as whoever is signed in to the page. */
export function apiOf(page: Page, root: string) {
  return async (method: string, path: string, data?: object): Promise<Json> => {
    const { csrf_token } = await (await page.request.get(`${root}/session`)).json();
    const headers = { Origin: new URL(root).origin, "X-CSRF-Token": csrf_token ?? "" };
    const response = await page.request.fetch(`${root}/${path}`, { method, data, headers });
    expect(response.ok(), `${method} ${path}: ${await response.text()}`).toBe(true);
    return response.json();
  };
}

async function join(page: Page, cloud: Cloud, org: string | null, role: string, name: string) {
  const email = `${unique(role)}@example.com`;
  const path = org ? `organisations/${org}/invitations` : "invitations";
  const { link } = await cloud.operator("POST", path, { email, access: { role } });
  const api = apiOf(page, org ? `${cloud.url}/v1` : `${cloud.operatorUrl}/operator/v1`);
  await api("POST", "invitations/accept", { token: link.split("#")[1], name, password: PASSWORD });
  return { email, api };
}

export function signInStaff(page: Page, cloud: Cloud, role = "admin") {
  return join(page, cloud, null, role, "Staff Member");
}

interface Customer {
  /** The id of an organisation to join. Unless given, one is made. */
  org?: string;
  role?: string;
  name?: string;
  credit?: string;
}

export async function signInCustomer(page: Page, cloud: Cloud, customer: Customer = {}) {
  const { role = "owner", name = "Example Customer", credit } = customer;
  const org: string =
    customer.org ?? (await cloud.operator("POST", "organisations", { name: unique("acme") })).id;
  if (credit) await cloud.operator("POST", `organisations/${org}/credits`, { amount: credit });
  return { org, ...(await join(page, cloud, org, role, name)) };
}

/** Fills in the sign-in form that the page is showing. */
export async function signIn(page: Page, email: string, password = PASSWORD) {
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password", { exact: true }).fill(password);
  await page.getByRole("button", { name: "Sign in" }).click();
}
