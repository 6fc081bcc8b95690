// A real server on loopback, with its data in a folder of its own.
/* global fetch */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { openSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";

// Every simulated node and customer calls from one address, and far faster than real ones do.
const settings = (folder, port) => `data = "${folder}/data"
public_host = "127.0.0.1"
log_level = "warning"
listeners.tenant.address = "127.0.0.1:${port}"
listeners.operator.address = "127.0.0.1:${port + 1}"
listeners.agent.address = "127.0.0.1:${port + 2}"
limits = { requests_per_second = 10000, changes_per_second = 10000, anonymous_requests_per_second = 10000, connections_per_address = 4096 }
fleet = { sell_simulated = true, silent_after = "30m" }
`;

/** Gives a function that calls one listener's API with one key. */
export function apiAt(root, key) {
  return async (method, path, body) => {
    const headers = { "Content-Type": "application/json", Authorization: `Bearer ${key}` };
    const response = await fetch(root + path, {
      method,
      headers,
      body: body && JSON.stringify(body),
    });
    const reply = await response.json();
    if (!response.ok) throw new Error(`${method} ${path}: ${reply.detail}`);
    return reply;
  };
}

export async function startServer(program, folder, port) {
  await writeFile(`${folder}/server.toml`, settings(folder, port));
  const log = openSync(`${folder}/server.log`, "a");
  const child = spawn(program, ["server", "--config", `${folder}/server.toml`], {
    stdio: ["ignore", log, log],
  });
  const ended = once(child, "exit");
  const [url, operatorUrl] = [port, port + 1].map((port) => `http://127.0.0.1:${port}`);
  while (!(await fetch(`${operatorUrl}/healthz`).catch(() => null))?.ok) {
    if (child.exitCode !== null) throw new Error(await readFile(`${folder}/server.log`, "utf8"));
    await sleep(50);
  }
  const key = (await readFile(`${folder}/data/operator.key`, "utf8")).trim();
  return {
    url,
    operatorUrl,
    agentPort: port + 2,
    authority: await readFile(`${folder}/data/authority.crt`, "utf8"),
    admin: apiAt(`${operatorUrl}/operator/v1`, key),
    stop: () => (child.kill(), ended),
  };
}
