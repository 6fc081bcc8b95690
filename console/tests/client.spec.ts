// The npm package sublet-client, as a user installs it. This needs no browser.
import { expect, test } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { copyFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import ts from "typescript";
import { Install } from "./support/cloud";
import { programPath } from "./support/program";

const beside = (path: string) => fileURLToPath(new URL(path, import.meta.url));

// Each is a line that must not compile, and a word of the complaint.
const MISTAKES = [
  ['api.POST("/v1/leases", { body: { gpus: 1, imaeg: "busybox" } })', "imaeg"],
  ['api.POST("/v1/leases", { body: { gpus: "one" } })', "'number'"],
  ['api.POST("/v1/leases", { body: { offer: "h100" } })', "gpus"],
  ['api.GET("/v1/leases", { params: { query: { state: "asleep" } } })', "asleep"],
  ['api.GET("/v1/leases/{id}")', "Expected 2 arguments"],
  ['api.GET("/operator/v1/nodes")', "/operator/v1/nodes"],
  ['api.GET("/v1/leases").then((page) => page.items[0].colour)', "colour"],
];

/** Compiles in place, and gives each complaint as "FILE:LINE TEXT". */
function compile(files: string[]): string[] {
  const program = ts.createProgram(files, {
    strict: true,
    target: ts.ScriptTarget.ES2022,
    module: ts.ModuleKind.NodeNext,
    types: [],
    skipDefaultLibCheck: true,
  });
  program.emit();
  return ts.getPreEmitDiagnostics(program).map(({ file, start = 0, messageText }) => {
    const place =
      file && `${basename(file.fileName)}:${file.getLineAndCharacterOfPosition(start).line}`;
    return `${place} ${ts.flattenDiagnosticMessageText(messageText, " ")}`;
  });
}

let install: Install;
test.beforeEach(async () => (install = await Install.make()));
test.afterEach(() => install.remove());

test("the client package installs, refuses mistakes and drives a server", async () => {
  const { folder } = install;
  const run = (command: string, ...args: string[]) =>
    execFileSync(command, args, { cwd: folder, encoding: "utf8" }).trim();

  const archive = run("node", beside("../scripts/make-client.js"), programPath(), folder);
  const version = run(programPath(), "--version").split(" ")[1];
  expect(basename(archive)).toBe(`sublet-client-${version}.tgz`);
  writeFileSync(join(folder, "package.json"), '{"type": "module"}');
  run("npm", "install", "--offline", "--no-audit", "--cache", join(folder, "cache"), archive);

  const [user, wrong] = [join(folder, "user.ts"), join(folder, "wrong.ts")];
  copyFileSync(beside("support/client-user.ts"), user);
  const opening = 'declare const api: import("sublet-client").TenantClient';
  writeFileSync(wrong, [...MISTAKES.map(([line]) => line), opening].join(";\n"));
  expect(compile([user, wrong])).toEqual(
    MISTAKES.map(([, word], line) => expect.stringMatching(`^wrong.ts:${line} .*${word}`)),
  );

  await install.start();
  const main = `import { drive } from "./user.js";
    console.log(JSON.stringify(await drive(...process.argv.slice(2))));`;
  writeFileSync(join(folder, "main.js"), main);
  const printed = run("node", "main.js", install.url, install.operatorUrl, install.operatorKey);
  expect(JSON.parse(printed)).toMatchObject({
    projects: ["a", "b", "c", "d", "default"],
    pages: 3,
    leases: 0,
    audit: expect.stringContaining("createProject"),
    taken: { status: 409, code: "name_taken", traced: true },
    keyless: { status: 401, code: "missing_key" },
    revoked: { status: 401, code: "invalid_key" },
    openAi: { status: 404, code: "not_found", traced: true },
    lambda: { status: 404, code: "global/object-does-not-exist", traced: true },
    proxy: { status: 502, code: "unknown", message: "the server answered with status 502" },
  });
});
