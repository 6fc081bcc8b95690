// A stand-in for an agent. It speaks the real protocol, and says that every order has been met.
import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { Agent, request } from "node:https";
import { performance } from "node:perf_hooks";
import { json } from "node:stream/consumers";

const GIB = 2 ** 30;
const PHASE_FOR = { running: "ready", stopped: "stopped", wiped: "wiped" };
const HOST = {
  agent_version: "bench",
  driver_version: "570.86.15",
  cuda_version: "12.8",
  simulated: true,
  cpus: 112,
  memory_bytes: 2048 * GIB,
  disk_bytes: 14_000 * GIB,
  pre_pulled: [],
};

// One key serves every node, since it is the certificate that names one.
const [KEY, SIGNING_REQUEST] = execFileSync(
  "openssl",
  "req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=node -keyout -".split(" "),
  { encoding: "utf8", stdio: "pipe" },
).split(/(?=-----BEGIN CERTIFICATE REQUEST)/);

function linkTo({ agentPort: port, authority: ca }, identity) {
  const agent = new Agent({
    keepAlive: Boolean(identity),
    ca,
    servername: "sublet-server",
    ...identity,
  });
  const send = (method, path, body) =>
    new Promise((resolve, reject) => {
      const headers = { "Content-Type": "application/json" };
      const sent = request(
        { agent, host: "127.0.0.1", port, method, path: `/agent/v1${path}`, headers },
        (response) =>
          json(response).then(
            (reply) =>
              response.statusCode < 300
                ? resolve(reply)
                : reject(new Error(`${path}: ${reply.detail}`)),
            reject,
          ),
      );
      // The server may have closed an idle connection just as it was taken up again.
      sent.on("error", (error) =>
        sent.reusedSocket ? resolve(send(method, path, body)) : reject(error),
      );
      sent.end(body && JSON.stringify(body));
    });
  return Object.assign(send, { close: () => agent.destroy() });
}

function gpuAt(index, model) {
  const place = {
    pci: `0000:${18 + index}:00.0`,
    numa_node: index >> 2,
    cpus: Array.from({ length: 14 }, (_, cpu) => 14 * index + cpu),
    links: Array.from({ length: 8 }, (_, other) => (other === index ? "X" : "NV18")),
  };
  return {
    uuid: `GPU-${randomUUID()}`,
    index,
    model,
    serial: "",
    memory_bytes: 80 * GIB,
    cpu_millis: 14_000,
    host_memory_bytes: 230 * GIB,
    classes: ["dedicated"],
    ...place,
  };
}

export async function joinNode(server, name, model) {
  const { token } = await server.admin("POST", "/join-tokens", { name });
  const { secret } = JSON.parse(Buffer.from(token.replace("sublet_join_", ""), "base64url"));
  const joined = await linkTo(server)("POST", "/join", {
    secret,
    hostname: name,
    signing_request: SIGNING_REQUEST,
  });
  const send = linkTo(server, { key: KEY, cert: joined.certificate });
  let [sequence, reportedAt] = [0, 0];

  const node = {
    id: joined.node,
    gpus: Array.from({ length: 8 }, (_, index) => gpuAt(index, model)),
    busy_gpus: [],
    disconnect: send.close,
    /** Reads the node's orders, and reports them done. */
    async report() {
      const { workloads } = await send("GET", "/desired");
      const [from_ms, to_ms] = [reportedAt, (reportedAt = Math.floor(performance.now()))];
      await send("POST", "/reports", {
        sequence: ++sequence,
        boot: "first",
        sent_ms: to_ms,
        host: { ...HOST, hostname: name },
        gpus: node.gpus,
        busy_gpus: node.busy_gpus,
        workloads: workloads.map(({ lease, run, goal }) => ({
          lease,
          run,
          phase: PHASE_FOR[goal],
          host_key: "ssh-ed25519 AAAA",
        })),
        evidence: workloads
          .filter(({ goal }) => goal === "running")
          .map(({ lease, run }) => ({ lease, run, boot: "first", from_ms, to_ms })),
      });
    },
  };
  await node.report();
  return node;
}
