import assert from "node:assert/strict";
import { test } from "node:test";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

import * as awr from "agent-work-receipt";
import { fixture } from "./support.js";

setFlagsFromString("--expose-gc");
const collect = runInNewContext("gc");

/** `external` holds the WebAssembly's memory. */
async function heldBytes() {
  collect();
  await new Promise(setImmediate);
  collect();
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

test("a million calls leave memory flat", async () => {
  const [keys, signed] = [fixture("keys/test.jwks.json"), fixture("signed.json")];
  const minimal = Buffer.from(JSON.stringify(fixture("minimal.json")));
  const [verifier, key] = [new awr.Verifier({ keys }), awr.SigningKey.generate()];
  const options = { resolve_public_key: awr.createAgentWorkKeyResolver({ keys }) };

  async function callAThousandTimes() {
    for (let count = 0; count < 248; count++) {
      verifier.verify(minimal);
      verifier.verify("{");
      awr.canonicalizeAgentWorkJson({ b: 1, a: 2 });
      assert.throws(() => awr.parsePublicKey("none"), TypeError);
    }
    const another = new awr.Verifier({ keys });
    another.verify(signed);
    another.free();
    awr.validateAgentWorkReceipt(signed);
    await awr.verifyAgentWorkReceiptIntegrity(signed, options);
    await awr.signReceipt(minimal, key);
    verifier.report(minimal);
    Array.from(verifier.verifyArchive(minimal));
  }

  // Tables for signatures are built once, after about a thousand of them.
  for (let count = 0; count < 1200; count++) verifier.verify(signed);
  for (let count = 0; count < 60; count++) await callAThousandTimes();
  const before = await heldBytes();
  for (let count = 0; count < 1000; count++) await callAThousandTimes();
  // A leak of 16 bytes in any of the frequent calls would exceed this bound.
  const growth = (await heldBytes()) - before;
  assert(growth < 2 << 20, `it grew by ${growth} bytes`);
});
