// A real OpenID Connect provider on loopback, which insists on PKCE.
import { createServer } from "node:http";
import Provider from "oidc-provider";
import { listen } from "./program";

export const CLIENT = { client_id: "sublet", client_secret: "a secret of the test's" };

const LOGIN_FORM = `<!doctype html><title>Provider</title><form action="">
  <label>Login <input name="login"></label> <button>Continue</button></form>`;

/** Anyone may log in, as LOGIN@example.com. Only the address of `unverified` is not verified. */
export async function startProvider(redirects: string[]) {
  const server = createServer();
  // Another site than the console's, as a real provider is, so that SameSite applies.
  const issuer = `http://localhost:${await listen(server)}`;
  const provider = new Provider(issuer, {
    clients: [{ ...CLIENT, redirect_uris: redirects }],
    claims: { email: ["email", "email_verified"], profile: ["name"] },
    cookies: { keys: ["a key of the test's"] },
    pkce: { required: () => true },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    // Its own pages fetch fonts from the internet.
    features: { devInteractions: { enabled: false } },
    renderError: (context, out) => void (context.body = out),
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({
        sub,
        name: sub,
        email: `${sub}@example.com`,
        email_verified: sub !== "unverified",
      }),
    }),
  });

  const serve = provider.callback();
  server.on("request", async (request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? "", issuer);
    if (!pathname.startsWith("/interaction/")) return serve(request, response);
    const accountId = searchParams.get("login");
    if (!accountId) return response.setHeader("Content-Type", "text/html").end(LOGIN_FORM);
    const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
    grant.addOIDCScope("openid email profile");
    const consent = { grantId: await grant.save() };
    await provider.interactionFinished(request, response, { login: { accountId }, consent });
  });

  function stop() {
    server.close();
    server.closeAllConnections();
  }
  return { issuer, stop };
}
