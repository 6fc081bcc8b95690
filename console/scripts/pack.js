// Packs a built console into the one file that the server embeds, with each asset also gzipped.
import { Buffer } from "node:buffer";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { gzipSync } from "node:zlib";

const [folder, output] = process.argv.slice(2);
const pieces = [];
const add = (name, bytes) => pieces.push(Buffer.from(`${name}\n${bytes.length}\n`), bytes);

for (const page of ["tenant.html", "operator.html"]) add(page, readFileSync(join(folder, page)));
for (const name of readdirSync(join(folder, "assets")).sort()) {
  if (!/\.(js|css)$/.test(name)) throw new Error(`the server has no media type for ${name}`);
  const bytes = readFileSync(join(folder, "assets", name));
  add(`assets/${name}`, bytes);
  add(`assets/${name}.gz`, gzipSync(bytes, { level: 9 }));
}
writeFileSync(output, Buffer.concat(pieces));
