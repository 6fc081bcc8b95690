// Usage: node fleet.js DATA_FOLDER COUNT
// Joins simulated nodes to the server on the default ports. Each reports once, and no more.
import { readFile } from "node:fs/promises";
import process from "node:process";
import { joinNode } from "./node.js";
import { apiAt } from "./server.js";

const [data, count] = process.argv.slice(2);
const key = (await readFile(`${data}/operator.key`, "utf8")).trim();
const server = {
  agentPort: 8472,
  authority: await readFile(`${data}/authority.crt`, "utf8"),
  admin: apiAt("http://127.0.0.1:8471/operator/v1", key),
};
let joined = 0;
async function joinSome() {
  while (joined < Number(count)) {
    const node = await joinNode(server, `node-${++joined}`, "NVIDIA H100 80GB HBM3");
    node.disconnect();
  }
}
await Promise.all(Array.from({ length: 8 }, joinSome));
