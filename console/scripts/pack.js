// Packs a built console into the one file that the server embeds, with each asset also compressed.
import { Buffer } from "node:buffer";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { brotliCompressSync, gzipSync } from "node:zlib";

const [folder, output] = process.argv.slice(2);
const pieces = [];
const add = (name, bytes) => pieces.push(Buffer.from(`${name}\n${bytes.length}\n`), bytes);

for (const page of ["tenant.html", "operator.html"]) add(page, readFileSync(join(folder, page)));
for (const name of readdirSync(join(folder, "assets")).sort()) {
  if (!/\.(js|css)$/.test(name)) throw new Error(`the server has no media type for ${name}`);
  const bytes = readFileSync(join(folder, "assets", name));
  add(`assets/${name}`, bytes);
  add(`assets/${name}.gz`, gzipSync(bytes, { level: 9 }));
  add(`assets/${name}.br`, brotliCompressSync(bytes));
}
writeFileSync(output, Buffer.concat(pieces));

// The packages' licences ask for their text to travel with the code.
const { packages } = JSON.parse(readFileSync("package-lock.json", "utf8"));
const licences = Object.entries(packages)
  .filter(([path, about]) => path && !about.dev && existsSync(path))
  .map(([path, about]) => {
    const file = readdirSync(path).find((name) => /^licen[cs]e/i.test(name));
    const text = file ? readFileSync(join(path, file), "utf8") : about.license;
    return `${path.replace(/.*node_modules\//, "")} ${about.version}\n\n${text}\n`;
  });
writeFileSync(join(folder, "licences.txt"), licences.join("\n"));
