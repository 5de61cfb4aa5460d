// `node calls.js ROUNDS`, among the inputs of `cargo xtask bench bindings`: a JSON line for each call.

import { readFileSync } from "node:fs";
import { performance } from "node:perf_hooks";
import { argv, stdout } from "node:process";
import { pathToFileURL } from "node:url";

const awr = await import(pathToFileURL("node_modules/agent-work-receipt/dist/index.js").href);
const REPEATS = 50;

/** @type {(scale: number) => Record<string, () => unknown>} */
function calls(scale) {
  const receipt = readFileSync(`one-${scale}.json`);
  const spans = readFileSync(`spans-${scale}.json`);
  const verifier = new awr.Verifier({ trust: readFileSync("policy.toml", "utf8") });
  const key = awr.SigningKey.generate();
  const draft = JSON.parse(receipt.toString());
  delete draft.integrity;
  delete draft.schema_version;
  return {
    verify: () => verifier.verify(receipt),
    buildReceipt: () => awr.buildReceipt(draft),
    signReceipt: () => awr.signReceipt(receipt, key),
    report: () => verifier.report(receipt),
    receiptsFromTrace: () => awr.receiptsFromTrace(spans),
  };
}

/**
 * One more round warms the compiler up.
 * @param {() => unknown} call
 */
async function seconds(call) {
  let best = Infinity;
  for (let round = 0; round <= Number(argv[2]); round++) {
    const start = performance.now();
    for (let repeat = 0; repeat < REPEATS; repeat++) await call();
    best = Math.min(best, (performance.now() - start) / 1000 / REPEATS);
  }
  return best;
}

const large = calls(10);
for (const [name, call] of Object.entries(calls(1))) {
  const times = { usual: await seconds(call), large: await seconds(large[name] ?? call) };
  stdout.write(`${JSON.stringify({ call: `Node, \`${name}\``, ...times })}\n`);
}
