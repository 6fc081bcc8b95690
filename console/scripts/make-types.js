// Writes the types of the two listeners' APIs where the consoles import them.
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import process from "node:process";
import { URL } from "node:url";
import { typesOf } from "./types-of.js";

const folder = process.argv[2];
if (!folder) {
  process.stderr.write("usage: npm run types -- DIR (which holds tenant.json and operator.json)\n");
  process.exit(2);
}

const output = new URL("../src/api/generated/", import.meta.url);
await mkdir(output, { recursive: true });
for (const listener of ["tenant", "operator"]) {
  const path = resolve(process.env.INIT_CWD ?? ".", folder, `${listener}.json`);
  const types = await typesOf(await readFile(path, "utf8"));
  await writeFile(new URL(`${listener}.ts`, output), types);
}
