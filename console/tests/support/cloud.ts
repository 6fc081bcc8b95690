// A running deployment: the demo, or an empty install with settings of the test's choosing.
import { expect } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePorts, Program, programPath } from "./program";

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- A test reads what it expects.
export type Json = any;

export class Cloud {
  readonly folder = mkdtempSync(join(tmpdir(), "sublet-browser-"));
  readonly url: string;
  readonly operatorUrl: string;
  operatorKey = "";
  protected program?: Program;

  constructor(readonly port: number) {
    this.url = `http://127.0.0.1:${port}`;
    this.operatorUrl = `http://127.0.0.1:${port + 1}`;
  }

  /** Calls the operator's API with its key. `path` is what follows `/operator/v1/`. */
  async operator(method: string, path: string, body?: object): Promise<Json> {
    const response = await fetch(`${this.operatorUrl}/operator/v1/${path}`, {
      method,
      headers: { Authorization: `Bearer ${this.operatorKey}`, "Content-Type": "application/json" },
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${text}`);
    return JSON.parse(text);
  }

  /** The newest link in the outbox that is for `email` and leads to `path`. */
  async mailedLink(email: string, path: string): Promise<string> {
    const find = async () => {
      const { items } = await this.operator("GET", "mail?newest_first=true");
      return items.find((mail: Json) => mail.to === email && mail.link?.includes(path))?.link;
    };
    await expect.poll(find).toBeTruthy();
    return find();
  }

  async stop() {
    await this.program?.stop();
  }

  async remove() {
    await this.stop();
    rmSync(this.folder, { recursive: true, force: true });
  }
}

/** `sublet demo`: one node with eight simulated GPUs, and the offers `h100` and `h100-share`. */
export class Demo extends Cloud {
  image = "";
  tenants: { org: string; key: string }[] = [];

  static async make(): Promise<Demo> {
    return new Demo(await freePorts());
  }

  /** `settings` are more lines of the server's TOML, with dotted keys. Nodes are `demo-1` and on. */
  async start(settings = "", nodes = 1, daysOfHistory = 0) {
    const file = join(this.folder, "demo.json");
    const more = join(this.folder, "settings.toml");
    writeFileSync(more, settings);
    const options = ["--data", this.folder, "--port", String(this.port), "--settings", more];
    if (daysOfHistory) options.push("--history", String(daysOfHistory));
    this.program = new Program("demo", ...options, "--nodes", String(nodes));
    await this.program.until(() => existsSync(file));
    const facts = JSON.parse(readFileSync(file, "utf8"));
    [this.operatorKey, this.image, this.tenants] = [facts.operator_key, facts.image, facts.tenants];
  }

  /** Runs `sublet sim fault` on one of its GPUs. */
  fault(gpu: string, ...options: string[]) {
    execFileSync(programPath(), ["sim", "fault", "--data", this.folder, "--gpu", gpu, ...options]);
  }
}

/** `sublet server` alone. It keeps its data when it is stopped and started again. */
export class Install extends Cloud {
  readonly config = join(this.folder, "server.toml");

  static async make(): Promise<Install> {
    return new Install(await freePorts());
  }

  /** `settings` are more lines of TOML, with dotted keys. */
  async start(settings = "") {
    const data = join(this.folder, "data");
    writeFileSync(
      this.config,
      `data = ${JSON.stringify(data)}
       public_host = "127.0.0.1"
       listeners.tenant.address = "127.0.0.1:${this.port}"
       listeners.operator.address = "127.0.0.1:${this.port + 1}"
       listeners.agent.address = "127.0.0.1:${this.port + 2}"
       limits = { requests_per_second = 2000, changes_per_second = 2000, anonymous_requests_per_second = 2000 }
       ${settings}`,
    );
    this.program = new Program("server", "--config", this.config);
    const answers = (url: string) =>
      fetch(`${url}/healthz`).then(
        ({ ok }) => ok,
        () => false,
      );
    await this.program.until(async () => (await answers(this.url)) && answers(this.operatorUrl));
    this.operatorKey = readFileSync(join(data, "operator.key"), "utf8").trim();
  }
}
