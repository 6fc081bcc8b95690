// Runs the program under test, and finds it ports.
import { expect } from "@playwright/test";
import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { createServer, type AddressInfo, type Server } from "node:net";

export function programPath(): string {
  const path = process.env.SUBLET_PROGRAM;
  if (!path) throw new Error("Set SUBLET_PROGRAM to the path of the sublet program.");
  return path;
}

/** One long-running `sublet` command. */
export class Program {
  output = "";
  private readonly child: ChildProcess;
  private readonly exited: Promise<unknown>;

  constructor(...args: string[]) {
    this.child = spawn(programPath(), args, { stdio: ["ignore", "pipe", "pipe"] });
    this.exited = once(this.child, "exit");
    for (const stream of [this.child.stdout, this.child.stderr]) {
      stream?.on("data", (piece) => (this.output += piece));
    }
  }

  /** Fails, with the program's output, if it ends first. */
  async until(ready: () => boolean | Promise<boolean>) {
    const ended = () => this.child.exitCode !== null || this.child.signalCode !== null;
    await expect
      .poll(async () => ended() || ready(), { timeout: 120_000, intervals: [100] })
      .toBe(true);
    if (ended()) throw new Error(`sublet ended early:\n${this.output}`);
  }

  async stop() {
    this.child.kill("SIGTERM");
    await this.exited;
  }
}

/** Listens on a free port of loopback, and gives the port. */
export async function listen(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

// Below the pods' ports and the ports of outgoing connections.
let nextPort = 12_000 + 300 * Number(process.env.TEST_PARALLEL_INDEX ?? 0);

/** The first of three free ports in a row: for tenants, the operator and agents. */
export async function freePorts(): Promise<number> {
  const isFree = (port: number) =>
    new Promise<boolean>((resolve) => {
      const probe = createServer().on("error", () => resolve(false));
      probe.listen(port, "127.0.0.1", () => probe.close(() => resolve(true)));
    });
  for (;;) {
    const first = (nextPort += 3);
    if ((await Promise.all([first, first + 1, first + 2].map(isFree))).every(Boolean)) return first;
  }
}
