import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { gzipSync } from "node:zlib";

import * as awr from "agent-work-receipt";
import * as support from "./support.js";

const { SigningKey, Verifier, buildReceipt, signReceipt } = awr;
const { draft, fixture, fixturePath, fixtureText, written } = support;
const keys = fixture("keys/test.jwks.json");
const keyArguments = ["--keys", fixturePath("keys/test.jwks.json")];
const line = `${JSON.stringify(fixture("signed.json"))}\n`;
const mixed = `${line}\nnonsense\n${line.replace("Checkout", "Other")}`;

test("results equal the command's on every shared case", () => {
  const verifier = new Verifier({ keys: support.sharedKeys() });
  const cases = [...support.sharedCases()];
  assert(cases.length > 900);
  for (const { file, bytes, expected } of cases) assert.deepEqual(verifier.verify(bytes), expected, file);
});

test("every form of a receipt gets the command's result", () => {
  const bytes = new TextEncoder().encode(line);
  const expected = support.commandResult(fixturePath("signed.json"), ...keyArguments);
  for (const form of [line, bytes, bytes.buffer, Buffer.from(line), JSON.parse(line)]) {
    assert.deepEqual(new Verifier({ keys }).verify(form), expected);
  }
});

test("good, forged, altered and untrusted receipts are told apart", async () => {
  const key = SigningKey.generate();
  const signed = await signReceipt(buildReceipt(draft()), key);
  const forged = await signReceipt(buildReceipt(draft()), SigningKey.generate(), { keyId: key.publicKey.keyId });
  const verifier = new Verifier({ trust: support.policyFor(key.publicKey) });
  assert.equal(verifier.verify(signed).verdict, "trusted");
  assert.equal(verifier.verify(forged).verdict, "bad_signature");
  assert.equal(verifier.verify(signed.replace("Fix", "Break")).verdict, "altered");
  assert.equal(new Verifier().verify(signed).verdict, "unchecked");

  const trust = support.policyFor(key.publicKey, "agent:other");
  const expected = support.commandResult(written("r.json", signed), "--trust", written("p.toml", trust), "--strict");
  assert.equal(expected.exit_code, 3);
  assert.deepEqual(new Verifier({ trust, strict: true }).verify(signed), expected);
});

test("half a surrogate pair cannot stand in for U+FFFD", () => {
  const receipt = buildReceipt(draft({ intent: "a\ufffd" }));
  const result = new Verifier().verify(receipt.replace("\ufffd", "\ud800"));
  assert.equal(result.verdict, "invalid");
  assert.equal(result.validation.issues[0].code, "input.invalid_unicode");
  assert.match(new Verifier().verify('"\\\ud800"').error, /escape/);
});

test("bad input names its cause, and leaves the module working", () => {
  const verifier = new Verifier({ keys });
  assert.match(verifier.verify(new Uint8Array([0xff])).error, /UTF-8/);
  assert.match(verifier.verify(new Uint8Array(80 << 20)).error, /too large/);
  assert.equal(verifier.verify("[".repeat(1e6)).validation.issues[0].code, "input.structure_limit");
  const refusals = [
    [() => verifier.verify(undefined), /undefined/],
    [() => verifier.verify({ at: new Date() }), /not plain.*\/at/],
    [() => verifier.verify(line, { spans: "{" }), /spans/],
    [() => verifier.report(line, { format: "pdf" }), /format/],
    [() => verifier.report([]), /no receipt/],
    [() => [...verifier.verifyArchive(7)], /archive/],
    [() => new Verifier({ key: keys }), /no option "key"/],
    [() => new Verifier({ keys: "keys.json" }), /cannot use the keys/],
    [() => new Verifier({ keys: `01${"00".repeat(31)}` }), /small-order/],
    [() => new Verifier({ trust: "\nsigner = 3" }), /policy: line 2/],
    [() => SigningKey.parse("key.pem"), /private key/],
    [() => SigningKey.generate({ keyId: 7 }), /string/],
    [() => awr.receiptsFromTrace([{ traceId: "t" }]), /gen_ai/],
  ];
  for (const [call, message] of refusals) assert.throws(call, { name: "TypeError", message });
  assert.equal(verifier.verify(line).verdict, "signed");
  verifier.free();
  assert.throws(() => verifier.verify(line), /freed/);
});

test("an archive gives the command's results, in any form", () => {
  const text = mixed.repeat(200);
  const file = written("archive.jsonl", text);
  const printed = support.command("awr-verify", file, ...keyArguments, "--json");
  const expected = printed.trim().split("\n").map((one) => JSON.parse(one));
  const bytes = Buffer.from(text);
  for (const form of [text, gzipSync(text), [bytes.subarray(0, 1), new Uint8Array(), bytes.subarray(1)]]) {
    assert.deepEqual([...new Verifier({ keys }).verifyArchive(form)].map((it) => ({ file, ...it })), expected);
  }
});

test("a failing source is not taken for the end of an archive", () => {
  function* pieces() {
    yield Buffer.from(line);
    throw new RangeError("unplugged");
  }
  assert.throws(() => [...new Verifier().verifyArchive(pieces())], /unplugged/);
});

test("a report is the command's", () => {
  const expected = support.command("awr", "report", fixturePath("signed.json"), ...keyArguments);
  assert.equal(new Verifier({ keys }).report(fixtureText("signed.json")), expected);
  assert.match(new Verifier().report([line, "{}"], { format: "markdown" }), /receipt 2/);
});

test("an invalid draft throws with every issue", () => {
  assert.throws(
    () => buildReceipt(draft({ outcom: {}, actions: [] })),
    (error) => error instanceof awr.AgentWorkReceiptValidationError && error.issues.length === 2,
  );
});

test("a WebCrypto key signs as a key in memory does", async () => {
  const key = SigningKey.generate();
  const der = Buffer.from(key.toPem().replace(/-----.*-----/g, ""), "base64");
  const load = (extractable) => crypto.subtle.importKey("pkcs8", der, "Ed25519", extractable, ["sign"]);
  const publicKey = await crypto.subtle.importKey("raw", Buffer.from(key.publicKey.hex, "hex"), "Ed25519", true, []);
  const pair = { privateKey: await load(false), publicKey };
  const [receipt, options] = [buildReceipt(draft()), { signedAt: support.NOW, signer: "service:ci" }];

  const expected = await signReceipt(receipt, key, options);
  assert.equal(await signReceipt(receipt, pair, options), expected);
  assert.equal(await signReceipt(receipt, await load(true), options), expected);
  assert.equal(await signReceipt(expected, pair, options), expected);
  assert.equal(support.commandResult(written("r.json", expected), "--key", key.publicKey.hex).verdict, "signed");
  assert(!(inspect(key, { showHidden: true }) + JSON.stringify(key)).includes(key.toPem().split("\n")[1]));

  const other = await crypto.subtle.generateKey("Ed25519", false, ["sign", "verify"]);
  await assert.rejects(signReceipt(receipt, { ...pair, publicKey: other.publicKey }), /does not belong/);
  await assert.rejects(signReceipt(receipt, pair.privateKey), /publicKey/);
  await assert.rejects(signReceipt(expected.replace("Fix", "Break"), pair), /altered/);
});

test("a trace becomes a receipt that commits to its spans", () => {
  const spans = support.spans();
  const [receipt, ...more] = awr.receiptsFromTrace(spans, { actor: "agent:bot" });
  assert.deepEqual(more, []);
  assert.equal(new Verifier().verify(receipt, { spans }).trace_commitments[0].state, "verified");
  assert.equal(new Verifier().verify(receipt, { spans: spans.slice(1) }).exit_code, 2);
});

test("a log proof gets the command's result, and nothing else passes for one", () => {
  const [receipt, proof] = [fixtureText("signed.json"), fixtureText("log/signed.tlog-proof")];
  for (const [name, option] of [["log/test.vkey", "--log-key"], ["log/test.policy", "--log-policy"]]) {
    const verifier = new Verifier({ log: fixtureText(name) });
    const named = [option, fixturePath(name), "--proof", fixturePath("log/signed.tlog-proof")];
    const expected = support.commandResult(fixturePath("signed.json"), ...named);
    assert.equal(expected.log.state, "verified");
    assert.deepEqual(verifier.verify(receipt, { proof }), expected);
    const others = [verifier.verify(receipt), verifier.verify(fixture("minimal.json"), { proof })];
    assert.deepEqual(others.map((it) => [it.log.state, it.exit_code]), [["no_proof", 3], ["invalid", 2]]);
  }
  assert.throws(() => new Verifier().verify(receipt, { proof }), /without the log's key/);
});
