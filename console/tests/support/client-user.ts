// A program that uses the npm package. client.spec.ts compiles it where that is installed.
import { everyItem, operatorClient, ProblemError, tenantClient, type Tenant } from "sublet-client";

async function refusal(request: Promise<unknown>) {
  const error = await request.catch((thrown: unknown) => thrown);
  if (!(error instanceof ProblemError)) throw new Error(`wanted a problem, and got ${error}`);
  const { status, code, message, problem, headers } = error;
  return { status, code, message, traced: problem.request_id === headers.get("X-Request-Id") };
}

export async function drive(url: string, operatorUrl: string, operatorKey: string) {
  const operator = operatorClient({ url: operatorUrl, key: operatorKey });
  const org = await operator.POST("/operator/v1/organisations", { body: { name: "acme" } });
  const issued = await operator.POST("/operator/v1/organisations/{org}/api-keys", {
    params: { path: { org: org.id } },
    body: { name: "script" },
  });

  let requests = 0;
  const api = tenantClient({
    url: `${url}/`,
    key: issued.secret,
    fetch: (request) => (requests++, fetch(request)),
  });
  const params = { header: { "Idempotency-Key": "once" } };
  for (const name of ["a", "a"]) await api.POST("/v1/projects", { params, body: { name } });
  for (const name of ["b", "c", "d"]) await api.POST("/v1/projects", { body: { name } });

  requests = 0;
  const projects: Tenant<"Project">[] = [];
  const listed = everyItem((page) =>
    api.GET("/v1/projects", { params: { query: { ...page, limit: 2 } } }),
  );
  for await (const project of listed) projects.push(project);
  const pages = requests;

  const missing = { params: { path: { id: "missing" } } };
  const proxied = tenantClient({ url, fetch: async () => new Response("<html>", { status: 502 }) });
  return {
    projects: projects.map(({ name }) => name).sort(),
    pages,
    // A reply's lists are always there, though a request may leave them out.
    leases: (await api.GET("/v1/leases")).items.length,
    audit: await (await api.GET("/v1/audit.csv")).text(),
    taken: await refusal(api.POST("/v1/projects", { body: { name: "a" } })),
    keyless: await refusal(tenantClient({ url }).GET("/v1/leases")),
    openAi: await refusal(api.GET("/openai/v1/batches/{id}", missing)),
    lambda: await refusal(api.GET("/lambda/api/v1/instances/{id}", missing)),
    revoked: await api
      .DELETE("/v1/api-keys/{id}", { params: { path: { id: issued.id } } })
      .then(() => refusal(api.GET("/v1/leases"))),
    proxy: await refusal(proxied.GET("/v1/leases")),
  };
}
