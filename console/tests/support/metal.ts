// A server for enrolment: the simulated BMC with no machine, and a stand-in for the installer.
import { expect } from "@playwright/test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { freePorts, programPath } from "./program";

export const SERVER = { serial: "SIM0001", mac: "52:54:00:00:00:01", password: "first password" };

const DRIVES = ["SIMDRIVE0", "SIMDRIVE1"];

const ERASED = {
  hardware: {
    cpus: 64,
    memory_bytes: 2 ** 39,
    drives: DRIVES.map((serial) => ({ serial, model: "Simulated drive", bytes: 2 ** 40 })),
    gpus: ["0000:18:00.0 10de:2330 x16", "0000:2a:00.0 10de:2330 x16"],
  },
  erasures: DRIVES.map((serial) => ({
    thing: `Drive ${serial}`,
    method: "Overwritten with zeros.",
    result: "erased",
  })),
};

export async function startMetal() {
  const port = await freePorts();
  const folder = mkdtempSync(join(tmpdir(), "sublet-bmc-"));
  const program = join(dirname(programPath()), "../sim/bmc");
  const bmc = spawn(program, [folder, `127.0.0.1:${port}`, "plain"], { stdio: "ignore" });
  await once(bmc, "spawn");
  const exited = once(bmc, "exit");
  await expect.poll(() => existsSync(join(folder, "password"))).toBe(true);
  const door = `127.0.0.1:${port + 2}`;
  return {
    url: `https://127.0.0.1:${port}`,
    /** Lines for the server's TOML. */
    settings: `metal.listen = "${door}"
      metal.switches.leaf = { driver = "program", command = ["true"] }`,

    /** Waits for the job that erases it, and answers as the installer would. */
    async erase() {
      await expect(async () => {
        const script = await (await fetch(`http://${door}/boot.ipxe?mac=${SERVER.mac}`)).text();
        const job = /sublet_job=(\S+)/.exec(script)?.[1];
        expect(job).toBeDefined();
        await fetch(`${job}/result`, { method: "POST", body: JSON.stringify(ERASED) });
      }).toPass({ intervals: [100], timeout: 30_000 });
    },

    async stop() {
      bmc.kill("SIGTERM");
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
