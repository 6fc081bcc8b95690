// Fills a server with nodes, customers and leases, all through its APIs.
import { setTimeout as sleep } from "node:timers/promises";
import { joinNode } from "./node.js";
import { apiAt } from "./server.js";

const MODELS = { h100: "NVIDIA H100 80GB HBM3", a100: "NVIDIA A100-SXM4-80GB" };
const NODES_IN_A_RACK = 10;
// A rack's live leases: they leave a fifth of its 80 GPUs free.
const SIZES = [8, 8, 8, 8, 8, 8, 4, 4, 4, 2, 1, 1];
const NAMES = [
  "Aurora",
  "Basalt",
  "Cinder",
  "Delta",
  "Ember",
  "Fjord",
  "Garnet",
  "Helix",
  "Indigo",
  "Juniper",
];
const TRADES = [
  "Labs",
  "Robotics",
  "Vision",
  "Bio",
  "Research",
  "Speech",
  "Studio",
  "Systems",
  "Health",
  "Maps",
];

async function addCustomer({ admin, url }, name) {
  const { id } = await admin("POST", "/organisations", {
    name,
    quota: { gpus: 10_000, leases: 10_000 },
  });
  await admin("POST", `/organisations/${id}/credits`, { amount: "100000" });
  const { secret } = await admin("POST", `/organisations/${id}/api-keys`, { name: "bench" });
  return { id, api: apiAt(`${url}/v1`, secret) };
}

/** Leases that are not live were ordered, delivered and terminated. */
export async function fill(server, wanted) {
  await server.admin("POST", "/offers", {
    id: "h100",
    gpu_model: "H100",
    price_per_gpu_hour: "2.40",
  });
  await server.admin("POST", "/offers", {
    id: "a100",
    gpu_model: "A100",
    price_per_gpu_hour: "1.35",
  });
  const customers = [];
  for (const trade of TRADES)
    for (const name of NAMES) customers.push(await addCustomer(server, `${name} ${trade}`));

  const nodes = new Map();
  let ordered = 0;

  // A lease is moving for as long as it holds GPUs without being active.
  async function settle(leases) {
    const hosts = [...new Set(leases.map(({ node }) => nodes.get(node)))];
    for (const deadline = Date.now() + 60_000; Date.now() < deadline;) {
      await Promise.all(hosts.map((node) => node.report()));
      await sleep(20);
      const { reserved, active } = await server.admin("GET", "/capacity");
      if (reserved.gpus === active.gpus) return;
    }
    throw new Error("the leases did not settle");
  }

  async function launch(offer, sizes) {
    const leases = [];
    for (const gpus of sizes) {
      const { api } = customers[(++ordered * 37) % customers.length];
      const order = {
        offer,
        gpus,
        name: `train-${ordered}`,
        image: "registry.example/train:1",
        without_ssh_key: true,
      };
      leases.push({ api, ...(await api("POST", "/leases", order)) });
    }
    await settle(leases);
    return leases;
  }

  const racks = wanted.nodes / NODES_IN_A_RACK;
  for (let rack = 1; rack <= racks; rack++) {
    const offer = rack % 4 === 0 ? "a100" : "h100";
    for (let slot = 1; slot <= NODES_IN_A_RACK; slot++) {
      const node = await joinNode(server, `rack${rack}-gpu${slot}`, MODELS[offer]);
      nodes.set(node.id, node);
    }
    // The past comes first, while placing an order has few nodes to weigh.
    for (let left; rack === 1 && (left = wanted.leases - racks * SIZES.length - ordered) > 0;) {
      const leases = await launch(offer, Array(Math.min(left, 80)).fill(1));
      for (const { api, id } of leases) await api("DELETE", `/leases/${id}`);
      await settle(leases);
    }
    await launch(offer, SIZES);
  }

  for (const [index, node] of [...nodes.values()].entries()) {
    if (index % 97 === 9) node.gpus.pop();
    if (index % 61 === 19) node.busy_gpus.push(node.gpus[0].uuid);
    if (index % 83 === 8) await server.admin("PATCH", `/nodes/${node.id}`, { cordoned: true });
    await node.report();
  }
  return { nodes: [...nodes.values()], customers, leases: ordered };
}
