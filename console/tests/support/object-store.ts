// A real MinIO server on the sandbox's loopback, for backups and buckets.
import { expect } from "@playwright/test";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { freePorts } from "./program";

const PROGRAMS = fileURLToPath(new URL("../../../build/tools/minio/bin", import.meta.url));
const [USER, PASSWORD] = ["admin", "object-store-password"];

export const hasObjectStore = existsSync(join(PROGRAMS, "minio"));

export async function startObjectStore() {
  const address = `127.0.0.1:${await freePorts()}`;
  const url = `http://${address}`;
  const HOME = mkdtempSync(join(tmpdir(), "sublet-objects-"));
  const server = spawn(
    join(PROGRAMS, "minio"),
    ["server", "--quiet", "--address", address, join(HOME, "data")],
    {
      stdio: "ignore",
      env: {
        HOME,
        MINIO_ROOT_USER: USER,
        MINIO_ROOT_PASSWORD: PASSWORD,
        MINIO_UPDATE: "off",
        MINIO_BROWSER: "off",
      },
    },
  );
  const exited = once(server, "exit");
  const isUp = () =>
    fetch(`${url}/minio/health/cluster`).then(
      ({ ok }) => ok,
      () => false,
    );
  await expect.poll(isUp, { intervals: [100] }).toBe(true);

  const key = `access_key = "${USER}", secret_key = "${PASSWORD}"`;
  return {
    /** The server's settings. */
    settings: `storage.backups = { url = "${url}/backups", ${key} }
      storage.objects = { url = "${url}", ${key}, client = "${PROGRAMS}/mc" }`,

    /** Stores this very file in a bucket, with a customer's key. */
    put(bucket: string, accessKey: string, secretKey: string) {
      execFileSync(join(PROGRAMS, "mc"), ["cp", fileURLToPath(import.meta.url), `s3/${bucket}/`], {
        env: {
          HOME,
          PATH: process.env.PATH,
          MC_HOST_s3: `http://${accessKey}:${secretKey}@${address}`,
        },
      });
    },

    async stop() {
      server.kill("SIGTERM");
      await exited;
      rmSync(HOME, { recursive: true, force: true });
    },
  };
}

export type ObjectStore = Awaited<ReturnType<typeof startObjectStore>>;
