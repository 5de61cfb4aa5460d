// `node scripts/page.js GLUE OUTPUT` writes verify.html. Run scripts/package.js first.

import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import process from "node:process";
import { fileURLToPath, pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";

import { build } from "esbuild";

const [glue = "", output = ""] = process.argv.slice(2).map((path) => resolve(path));
process.chdir(fileURLToPath(new URL("..", import.meta.url)));

/** @returns {Promise<string>} */
async function bundle() {
  const { outputFiles } = await build({
    absWorkingDir: process.cwd(),
    entryPoints: ["page/main.ts"],
    bundle: true,
    write: false,
    target: "es2022",
    plugins: [
      {
        name: "the page's own loader",
        setup: (it) => it.onResolve({ filter: /\/load\.js$/ }, () => ({ path: resolve("page/load.ts") })),
      },
    ],
  });
  return outputFiles.map((file) => file.text).join("");
}

/** @param {string} text */
function allowed(text) {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}

/** @type {{ reportStylesheet(): string }} */
const library = await import(pathToFileURL("dist/index.js").href);
const styles = library.reportStylesheet() + readFileSync("page/page.css", "utf8");
// It is not minified, so that anyone can read what the page does.
const script = await bundle();

/** @type {Record<string, string>} */
const parts = {
  styles,
  script,
  module: gzipSync(readFileSync(join(glue, "native_bg.wasm")), { level: 9 }).toString("base64"),
  version: JSON.parse(readFileSync("package.json", "utf8")).version,
  // The browser itself then refuses any request, and any script but this one.
  policy: [
    "default-src 'none'",
    `script-src ${allowed(script)} 'wasm-unsafe-eval'`,
    `style-src ${allowed(styles)}`,
    "img-src data:",
    "form-action 'none'",
    "base-uri 'none'",
  ].join("; "),
};
const template = readFileSync("page/verify.html", "utf8");
writeFileSync(output, template.replace(/\{\{(\w+)\}\}/g, (whole, name) => parts[name] ?? whole));
