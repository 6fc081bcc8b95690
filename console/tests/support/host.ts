// A GPU host for an empty install: a real agent over simulated GPUs, and an image for it to pull.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test as base } from "./fixtures";
import { listen, Program, programPath } from "./program";

/** The blobs of an image that holds only busybox, by digest, and its manifest. */
function busyboxImage(folder: string) {
  const script = `mkdir -p root/bin; cp "$(command -v busybox)" root/bin
                  chroot root /bin/busybox --install -s /bin; tar -C root -c .`;
  const layer = execFileSync("sh", ["-ec", script], { cwd: folder, maxBuffer: 1e8 });
  const digestOf = (bytes: Buffer) => `sha256:${createHash("sha256").update(bytes).digest("hex")}`;
  const blobs = new Map<string, Buffer>();
  const add = (kind: string, bytes: Buffer) => {
    blobs.set(digestOf(bytes), bytes);
    return {
      mediaType: `application/vnd.oci.image.${kind}`,
      digest: digestOf(bytes),
      size: bytes.length,
    };
  };
  const config = {
    architecture: process.arch === "x64" ? "amd64" : process.arch,
    os: "linux",
    config: { Cmd: ["/bin/sh"] },
    rootfs: { type: "layers", diff_ids: [digestOf(layer)] },
  };
  const manifest = JSON.stringify({
    schemaVersion: 2,
    config: add("config.v1+json", Buffer.from(JSON.stringify(config))),
    layers: [add("layer.v1.tar+gzip", gzipSync(layer))],
  });
  return { blobs, manifest };
}

export const test = base.extend<{ image: string; joinHost: (token: string) => Promise<void> }>({
  image: async ({ install }, use) => {
    const { blobs, manifest } = busyboxImage(install.folder);
    const registry = createServer(({ url = "" }, response) => {
      response.setHeader("Content-Type", "application/vnd.oci.image.manifest.v1+json");
      response.end(url.includes("/manifests/") ? manifest : blobs.get(url.replace(/.*\//, "")));
    });
    await use(`127.0.0.1:${await listen(registry)}/busybox:1`);
    registry.close();
  },

  joinHost: async ({ install: { folder } }, use) => {
    expect(existsSync("/run/sublet-sandbox"), "this changes the network; use scripts/sandbox").toBe(
      true,
    );
    writeFileSync("/proc/sys/net/ipv4/ip_forward", "1");
    execFileSync(join(dirname(programPath()), "../lib/sublet/sim/install-driver"), [
      join(folder, "driver"),
    ]);
    const config = join(folder, "agent.toml");
    writeFileSync(
      config,
      `data = "${folder}/agent"
       gpus.driver_root = "${folder}/driver"
       health.burn = "1s"
       images.insecure_registries = ["127.0.0.1"]`,
    );
    const command = ["agent", "--config", config];
    let agent: Program | undefined;
    await use(async (token) => {
      await agent?.stop();
      execFileSync(programPath(), [...command, "--join", token, "--only-join"], { stdio: "pipe" });
      agent = new Program(...command);
    });
    await agent?.stop();
    if (agent) execFileSync(programPath(), [...command, "--take-down"], { stdio: "pipe" });
  },
});
