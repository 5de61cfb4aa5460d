// `node race.js ROUNDS`, among the inputs of `cargo xtask bench bindings`, where our package is
// installed: one JSON line for each row.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { performance } from "node:perf_hooks";
import { argv, stdout } from "node:process";
import { pathToFileURL } from "node:url";
import { canonical, checker, isValid } from "./stack.js";

const awr = await import(pathToFileURL("node_modules/agent-work-receipt/dist/index.js").href);

/** @type {<Input>(call: (input: Input) => unknown, inputs: Input[]) => Promise<number>} */
async function seconds(call, inputs) {
  const start = performance.now();
  for (const input of inputs) {
    const result = call(input);
    if (result instanceof Promise) await result;
  }
  return (performance.now() - start) / 1000 / inputs.length;
}

/**
 * They take turns, so that noise falls on both alike. One more round warms the compiler up.
 * @template Input
 * @param {string} work
 * @param {Input[]} inputs
 * @param {Record<"ours" | "theirs", (input: Input) => unknown> & { target?: number }} rivals
 */
async function race(work, inputs, { ours, theirs, target }) {
  const best = { ours: Infinity, theirs: Infinity };
  for (let round = 0; round <= Number(argv[2]); round++) {
    best.ours = Math.min(best.ours, await seconds(ours, inputs));
    best.theirs = Math.min(best.theirs, await seconds(theirs, inputs));
  }
  stdout.write(`${JSON.stringify({ work: `Node, ${work}`, ...best, target })}\n`);
}

/** @param {string} kind */
function lines(kind) {
  return readFileSync(`${kind}.jsonl`, "utf8").split("\n").filter(Boolean);
}

const keys = JSON.parse(readFileSync("keys.json", "utf8"));
const verifier = new awr.Verifier({ keys });
const options = { resolve_public_key: awr.createAgentWorkKeyResolver({ keys }) };
const check = checker("keys.json");
const kinds = [
  { kind: "hashed", verdict: "unsigned", target: 4 },
  { kind: "signed", verdict: "signed", target: 3 },
];

for (const { kind, verdict, target } of kinds) {
  await race(`\`verify\`, ${kind}`, lines(kind).map((line) => Buffer.from(line)), {
    ours: (bytes) => assert.equal(verifier.verify(bytes).verdict, verdict),
    theirs: (bytes) => check(JSON.parse(bytes.toString())),
    target,
  });
}
for (const { kind } of kinds) {
  await race(`drop-in validation and integrity, ${kind}`, lines(kind).map((it) => JSON.parse(it)), {
    ours: async (receipt) => {
      assert(awr.validateAgentWorkReceipt(receipt).ok);
      const report = await awr.verifyAgentWorkReceiptIntegrity(receipt, options);
      assert.equal(report.content_hash.state, "verified");
      for (const signature of report.signatures) {
        assert.equal(signature.cryptographic_state, "verified");
      }
    },
    theirs: check,
  });
}
const objects = lines("hashed").map((line) => JSON.parse(line));
await race("drop-in validation alone", objects, {
  ours: (receipt) => assert(awr.validateAgentWorkReceipt(receipt).ok),
  theirs: (receipt) => assert(isValid(receipt)),
});
await race("drop-in canonical JSON", objects, {
  ours: awr.canonicalizeAgentWorkJson,
  theirs: canonical,
});
