// `node scripts/package.js GLUE` builds dist/ from src/ and from the folder that awr-wasm-glue wrote.

import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

const MAX_GZIP_BYTES = 1_500_000;
const SCHEMAS = {
  agentWorkReceiptSchema: "receipt.v0.1.json",
  agentWorkReceiptSchemaV02: "receipt.v0.2.json",
  agentWorkReceiptSchemaV03: "receipt.v0.3.json",
  orgxReviewExtensionSchema: "review.v1.json",
};

const glue = resolve(process.argv[2] ?? "");
process.chdir(fileURLToPath(new URL("..", import.meta.url)));
for (const folder of ["dist", "src/generated"]) rmSync(folder, { recursive: true, force: true });
mkdirSync("src/generated");

cpSync(join(glue, "native.js"), "src/generated/native.js");
cpSync(join(glue, "native.d.ts"), "src/generated/native.d.ts");
const wasm = readFileSync(join(glue, "native_bg.wasm"));
const base64 = wasm.toString("base64");
writeFileSync("src/generated/module.js", `export const MODULE_BASE64 = "${base64}";\n`);
writeFileSync("src/generated/module.d.ts", "export const MODULE_BASE64: string;\n");

let schemas = "";
for (const [name, file] of Object.entries(SCHEMAS)) {
  const json = JSON.stringify(JSON.parse(readFileSync(`../../schema/${file}`, "utf8")));
  schemas += `export const ${name}: Readonly<Record<string, unknown>> = ${json};\n`;
}
writeFileSync("src/generated/schemas.ts", schemas);

execFileSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: "inherit" });
for (const file of ["native.js", "module.js"]) {
  cpSync(`src/generated/${file}`, `dist/generated/${file}`);
}
for (const folder of ["schema", "fixtures", "conformance"]) {
  // The fixtures' private key is public, but scanners of packages cannot know that.
  cpSync(`../../${folder}`, `dist/${folder}`, {
    recursive: true,
    filter: (path) => !path.endsWith(".key.pem"),
  });
}

const size = gzipSync(wasm, { level: 9 }).length;
console.log(`The WebAssembly takes ${wasm.length} bytes, and ${size} after gzip.`);
if (size > MAX_GZIP_BYTES) throw new Error(`The limit is ${MAX_GZIP_BYTES} bytes after gzip.`);
