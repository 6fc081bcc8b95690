// Makes the npm package of client/, with the types of a built program's API, and prints its path.
import { execFileSync } from "node:child_process";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import process from "node:process";
import { fileURLToPath, URL } from "node:url";
import ts from "typescript";
import { typesOf } from "./types-of.js";

const [program, output] = process.argv.slice(2);
if (!output) {
  process.stderr.write("usage: node make-client.js PROGRAM OUTPUT_FOLDER\n");
  process.exit(2);
}

const source = fileURLToPath(new URL("..", import.meta.url));
const stage = mkdtempSync(join(tmpdir(), "sublet-client-"));
process.on("exit", () => rmSync(stage, { recursive: true }));

const run = (...args) => execFileSync(program, args, { encoding: "utf8", maxBuffer: 2 ** 26 });
const read = (path) => readFileSync(join(source, path), "utf8");

function write(path, text) {
  const target = join(stage, "package", path);
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(target, text);
}

// File by file, which is quick because it checks no types. The lint does that. Each file keeps its
// path, and so its imports hold.
function compile(path) {
  const compilerOptions = { target: ts.ScriptTarget.ES2022, module: ts.ModuleKind.ES2022 };
  const outputs = { ".js": ts.transpileModule, ".d.ts": ts.transpileDeclaration };
  for (const [extension, transpile] of Object.entries(outputs)) {
    const options = { fileName: path, compilerOptions, reportDiagnostics: true };
    const { outputText, diagnostics } = transpile(read(path), options);
    const [fault] = diagnostics;
    if (fault) throw new Error(`${path}: ${ts.flattenDiagnosticMessageText(fault.messageText)}`);
    write(path.replace(/\.ts$/, extension), outputText);
  }
}

// The package carries what it depends on, so it installs with no registry.
function bundle(name) {
  const folder = join("node_modules", name);
  const filter = (path) => !/\.(map|md|cjs|cts)$/.test(path);
  cpSync(join(source, folder), join(stage, "package", folder), { recursive: true, filter });
  const { version, dependencies = {} } = JSON.parse(read(join(folder, "package.json")));
  Object.keys(dependencies).forEach(bundle);
  return version;
}

for (const listener of ["tenant", "operator"])
  write(`src/api/generated/${listener}.d.ts`, await typesOf(run("openapi", listener)));
compile("src/api/replies.ts");
for (const name of readdirSync(join(source, "client")))
  if (name.endsWith(".ts")) compile(`client/${name}`);
write("README.md", read("client/README.md"));
write("LICENSE", read("../LICENSE"));

const version = run("--version").trim().split(" ")[1];
const manifest = {
  name: "sublet-client",
  version,
  description: "A typed client for Sublet's tenant and operator APIs",
  license: "Apache-2.0",
  type: "module",
  types: "./client/index.d.ts",
  exports: { types: "./client/index.d.ts", default: "./client/index.js" },
  sideEffects: false,
  engines: { node: ">=18" },
  dependencies: { "openapi-fetch": bundle("openapi-fetch") },
  bundleDependencies: ["openapi-fetch"],
};
write("package.json", `${JSON.stringify(manifest, null, 2)}\n`);

const archive = resolve(output, `sublet-client-${version}.tgz`);
mkdirSync(output, { recursive: true });
execFileSync("tar", ["-C", stage, "--owner=0", "--group=0", "-czf", archive, "package"]);
process.stdout.write(`${archive}\n`);
