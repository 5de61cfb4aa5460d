// The API of the reference implementation.

import assert from "node:assert/strict";
import { createHash, createPublicKey, verify } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import * as awr from "agent-work-receipt";
import { fixture, fixtureText, sharedCases, sharedKeys, spans } from "./support.js";

const jwks = fixture("keys/test.jwks.json");
const [jwk] = jwks.keys;
const resolve_public_key = awr.createAgentWorkKeyResolver({ keys: jwks });
const SMALL_ORDER = `01${"00".repeat(31)}`;

function issuesWith(value) {
  const result = awr.validateAgentWorkReceipt({ ...fixture("minimal.json"), extensions: { x: value } });
  return result.ok ? [] : result.issues.map(({ path, code }) => `${code} ${path}`);
}

async function states(options, change = () => {}) {
  const receipt = fixture("signed.json");
  change(receipt.integrity.signatures[0], receipt);
  const { content_hash, signatures } = await awr.verifyAgentWorkReceiptIntegrity(receipt, options);
  return `${content_hash.state} ${signatures[0].cryptographic_state} ${signatures[0].trust_state}`;
}

test("the shared cases get the command's issues, hashes and levels", async () => {
  const options = { resolve_public_key: awr.createAgentWorkKeyResolver({ keys: sharedKeys() }) };
  let valid = 0;
  for (const { file, bytes, expected } of sharedCases()) {
    const text = bytes.toString();
    const { ok, issues, issue_count, highest_supported_claim_level } = expected.validation;
    if (!ok) {
      const thrown = expected.error ? SyntaxError : { issues, issue_count };
      assert.throws(() => awr.parseAgentWorkReceiptJson(text), thrown, file);
      continue;
    }
    const receipt = awr.parseAgentWorkReceiptJson(text);
    assert.equal(awr.validateAgentWorkReceipt(receipt).receipt, receipt, file);
    assert.deepEqual(await awr.verifyAgentWorkReceiptIntegrity(receipt, options), expected.integrity, file);
    assert.equal(awr.highestSupportedAgentWorkClaimLevel(receipt), highest_supported_claim_level, file);
    assert.equal(awr.validateOrgxReviewExtension(receipt).ok, expected.review?.ok ?? true, file);
    valid++;
  }
  assert(valid > 100);
});

test("values that are not JSON are issues in validation, and errors in canonicalisation", () => {
  const cycle = {};
  cycle.back = cycle;
  const getter = Object.defineProperty({}, "g", { enumerable: true, get: () => assert.fail("it ran") });
  const cases = [
    [NaN, "schema.type /extensions/x", /non-finite number/],
    [1n, "schema.type /extensions/x", /bigint/],
    [[undefined], "schema.type /extensions/x/0", /undefined.*\/0/],
    [new Date(), "schema.type /extensions/x", /not plain/],
    [{ toJSON: () => 1 }, "schema.type /extensions/x/toJSON", /function/],
    ["\ud800", "input.invalid_unicode /extensions/x", /unpaired UTF-16 surrogate/],
    [{ "\udc00": 1 }, "input.invalid_unicode /extensions/x", /unpaired UTF-16 surrogate/],
    [cycle, "input.circular_reference /extensions/x/back", /circular.*\/back/],
    [getter, "input.validation_failed ", /accessor/],
    [new Array(1), "input.validation_failed ", /hole/],
    [Object.assign([], { named: 1 }), "input.validation_failed ", /named member/],
  ];
  for (const [value, issue, message] of cases) {
    assert.deepEqual(issuesWith(value), [issue]);
    assert.throws(() => awr.canonicalizeAgentWorkJson(value), { name: "TypeError", message });
  }
  assert.deepEqual(issuesWith(undefined), []);
  assert.throws(() => awr.canonicalizeAgentWorkJson({ a: undefined }), TypeError);
  assert.equal(awr.validateAgentWorkReceipt(undefined).issues[0].code, "schema.type");
});

test("limits hold for live values, however they are shared", () => {
  let [deep, wide] = [[], []];
  for (let level = 0; level < 100_000; level++) deep = [deep];
  for (let level = 0; level < 50; level++) wide = [wide, wide];
  assert.deepEqual(issuesWith(deep), [`input.structure_limit /extensions/x${"/0".repeat(62)}`]);
  assert.match(issuesWith(wide)[0], /^input.structure_limit/);
  assert.throws(() => awr.canonicalizeAgentWorkJson(deep), /nested/);
  const deepest = "[".repeat(512) + "]".repeat(512);
  assert.equal(awr.canonicalizeAgentWorkJson(JSON.parse(deepest)), deepest);
});

test("canonical JSON and hashes", async () => {
  const odd = JSON.parse('{"__proto__": -0, "\\ufb33": 1e21, "😀": 9007199254740994}');
  assert.equal(awr.canonicalizeAgentWorkJson(odd), '{"__proto__":0,"😀":9007199254740994,"\ufb33":1e+21}');
  const receipt = fixture("signed.json");
  const digest = createHash("sha256").update(awr.canonicalizeAgentWorkReceiptContent(receipt)).digest();
  for (const encoding of ["hex", "base64", "base64url"]) {
    const expected = { algorithm: "sha-256", value: digest.toString(encoding), encoding };
    assert.deepEqual(await awr.hashAgentWorkReceiptContent(receipt, encoding), expected);
  }
  await assert.rejects(awr.hashAgentWorkReceiptContent(receipt, null), TypeError);

  const copy = await awr.withAgentWorkReceiptContentHash(receipt);
  assert.deepEqual(copy.integrity, { content_hash: receipt.integrity.content_hash });
  assert.equal(Object.keys(copy).at(-1), "integrity");
  assert.notEqual(copy.actor, receipt.actor);
  assert.deepEqual(await awr.withAgentWorkReceiptContentHash(receipt, "hex", { preserve_signatures: true }), receipt);
});

test("parsing throws the reference's classes", () => {
  const repeated = '{"a/b": {"c~": 1, "\\u0063~": 2}}';
  const duplicate = { name: "AgentWorkReceiptDuplicateMemberError", member: "c~", path: "/a~1b/c~0" };
  assert.throws(() => awr.parseAgentWorkReceiptJson(repeated), duplicate);
  assert.throws(() => awr.assertAgentWorkReceiptJsonHasUniqueMembers(repeated), duplicate);
  assert.throws(() => awr.assertAgentWorkReceiptJsonHasUniqueMembers("[1,]"), { name: "SyntaxError" });
  assert.equal(awr.assertAgentWorkReceiptJsonHasUniqueMembers('["\\ud800", 1e400]'), undefined);
  assert.throws(() => awr.parseAgentWorkReceipt({}), awr.AgentWorkReceiptValidationError);

  const [a, b] = [{ path: "", code: "c", message: "m" }, { path: "/b", code: "c", message: "m" }];
  assert.equal(awr.formatAgentWorkReceiptIssues([b, a, { ...b }]), "/ [c] m\n/b [c] m");
  const error = new awr.AgentWorkReceiptValidationError([b, a], { issue_count: 5 });
  assert(error instanceof TypeError && error.issues_truncated);
  assert.deepEqual(error.issues, [a, b]);
});

test("callbacks decide a signature's states, and their failures stay states", async () => {
  const fails = () => Promise.reject(new Error("down"));
  assert.equal(await states({}), "verified not_checked not_evaluated");
  assert.equal(await states({ resolve_public_key, evaluate_signer_trust: () => "trusted" }), "verified verified trusted");
  assert.equal(await states({ resolve_public_key: fails, evaluate_signer_trust: fails }), "verified error error");
  assert.equal(await states({ verify_signature: () => true, evaluate_signer_trust: () => true }), "verified error error");
  assert.equal(await states({ verify_signature: () => "invalid", resolve_public_key }), "verified invalid not_evaluated");
  assert.equal(await states({ resolve_public_key: () => null }), "verified not_checked not_evaluated");
  assert.equal(await states({ resolve_public_key: () => SMALL_ORDER }), "verified error not_evaluated");

  const changes = [
    [(signature) => (signature.attests = "ingested"), "verified invalid"],
    [(signature) => (signature.value = "short"), "verified malformed"],
    [(signature) => (signature.algorithm = "rsa"), "verified unsupported"],
    [(signature) => delete signature.key_id, "verified error"],
    [(_, receipt) => (receipt.receipt_id = "other"), "mismatch verified"],
    [(_, receipt) => (receipt.integrity.content_hash.encoding = "morse"), "malformed malformed"],
  ];
  for (const [change, expected] of changes) {
    assert.equal(await states({ resolve_public_key }, change), `${expected} not_evaluated`);
  }
  await assert.rejects(states({}, (signature) => delete signature.value), TypeError);
});

test("a caller's verifier gets copies of a snapshot, which node:crypto accepts", async () => {
  const receipt = fixture("signed.json");
  const options = {
    key: createPublicKey({ key: jwk, format: "jwk" }),
    verify_signature({ signature, signature_payload, signature_bytes, canonical_content }) {
      signature.key_id = "changed";
      assert.equal(canonical_content, awr.canonicalizeAgentWorkReceiptContent(fixture("signed.json")));
      return verify(null, signature_payload, this.key, signature_bytes) ? "verified" : "invalid";
    },
  };
  const pending = awr.verifyAgentWorkReceiptIntegrity(receipt, options);
  receipt.receipt_id = "changed meanwhile";
  const { content_hash, signatures } = await pending;
  assert.deepEqual([content_hash.state, signatures[0].cryptographic_state], ["verified", "verified"]);
  assert.equal(signatures[0].key_id, jwk.kid);
});

test("every form of a public key verifies", async () => {
  const { content_hash, signatures } = fixture("signed.json").integrity;
  const message = Buffer.from(awr.canonicalizeAgentWorkReceiptSignaturePayload(signatures[0], content_hash));
  const signature = awr.decodeAgentWorkReceiptSignature(signatures[0]);
  const bytes = Buffer.from(jwk.x, "base64url");
  const own = (extractable) => crypto.subtle.importKey("raw", bytes, "Ed25519", extractable, ["verify"]);
  const imported = await awr.importAgentWorkEd25519PublicKey(jwk);
  for (const key of [bytes, ` ${jwk.x}\n`, bytes.toString("hex").toUpperCase(), jwk, imported, await own(true), await own(false)]) {
    assert.equal(await awr.verifyAgentWorkEd25519Signature(key, message, signature), true);
    assert.equal(await awr.verifyAgentWorkEd25519Signature(key, message.subarray(1), signature), false);
  }
  assert.equal(awr.decodeAgentWorkEd25519PublicKey(bytes), bytes);
  assert.equal(await awr.importAgentWorkEd25519PublicKey(imported), imported);
  assert.throws(() => awr.decodeAgentWorkEd25519PublicKey(fixtureText("keys/test.pub.pem")), TypeError);
  await assert.rejects(awr.importAgentWorkEd25519PublicKey(SMALL_ORDER), /small-order/);
  await assert.rejects(awr.verifyAgentWorkEd25519Signature("", message, signature.subarray(1)), /64 bytes/);
});

test("a resolver gives back what it was given", () => {
  const resolve = (keys, key_id) => awr.createAgentWorkKeyResolver({ keys, fallback: "else" })({ key_id });
  assert.equal(resolve(jwks, jwk.kid), jwk);
  assert.equal(resolve({ a: "undecoded" }, "a"), "undecoded");
  assert.equal(resolve({}, "toString"), "else");
  assert.equal(resolve({ keys: [{ ...jwk, use: "enc" }] }, jwk.kid), "else");
  const other = { ...jwk, x: awr.SigningKey.generate().publicKey.base64url };
  assert.throws(() => resolve({ keys: [jwk, other] }, jwk.kid), TypeError);
});

test("claim levels and reviews are judged in receipts that are not valid", () => {
  const receipt = fixture("signed.json");
  delete receipt.timestamps;
  receipt.outcome.effects = [];
  assert.equal(awr.highestSupportedAgentWorkClaimLevel(receipt), "executed");
  assert.deepEqual(awr.agentWorkClaimLevelIssues(receipt, "observed").map((it) => it.path), ["/outcome/effects"]);
  assert.deepEqual(awr.agentWorkClaimLevelIssues(receipt, "unheard"), []);
  assert.equal(awr.compareAgentWorkClaimLevels("checked", "asserted"), 3);
  assert(awr.isAgentWorkConsequential(fixture("minimal.json")));
  assert(!awr.isSameAgentWorkIdentity(receipt.actor, awr.effectiveAgentWorkCheckVerifier(receipt, {})));

  const reviewed = fixture("review.json");
  assert.equal(awr.validateOrgxReviewExtension(reviewed).review, awr.getOrgxReviewExtension(reviewed));
  delete reviewed.intent.criteria;
  assert.equal(awr.validateOrgxReviewExtension(reviewed).issues[0].code, "review.unknown_criterion_id");
  assert.deepEqual(awr.validateOrgxReviewExtension(receipt), { ok: true, review: null });
});

test("trace commitments", async () => {
  const [stated] = fixture("signed.json").lineage.trace_commitments;
  const made = await awr.createAgentWorkTraceCommitment("t", spans().reverse(), { committed_at: "now" });
  assert.deepEqual([made.root, made.leaf_count, made.committed_at], [stated.root, stated.leaf_count, "now"]);
  assert.equal(await awr.verifyAgentWorkTraceCommitment(stated, spans()), true);
  assert.equal(await awr.verifyAgentWorkTraceCommitment({ ...stated, leaf_count: undefined }, spans().slice(1)), false);
  assert.equal(await awr.verifyAgentWorkTraceCommitment({ ...stated, algorithm: "sha-256" }, spans()), false);
  assert.equal(await awr.computeAgentWorkTraceCommitmentRoot([]), createHash("sha256").digest("hex"));
});

test("the constants and subpaths agree with the schemas", () => {
  const schemas = {
    "": [awr.agentWorkReceiptSchema, awr.AGENT_WORK_RECEIPT_SCHEMA_VERSION],
    "/v0.2": [awr.agentWorkReceiptSchemaV02, awr.AGENT_WORK_RECEIPT_SCHEMA_VERSION_V02],
    "/v0.3": [awr.agentWorkReceiptSchemaV03, awr.AGENT_WORK_RECEIPT_SCHEMA_VERSION_V03],
    "/extensions/org.orgx.review/v1": [awr.orgxReviewExtensionSchema, awr.ORGX_REVIEW_EXTENSION_KEY],
  };
  for (const [path, [schema, version]] of Object.entries(schemas)) {
    const file = new URL(import.meta.resolve(`agent-work-receipt/schema${path}`));
    assert.deepEqual(JSON.parse(readFileSync(file, "utf8")), schema);
    assert.equal((schema.properties.schema_version ?? schema.properties.version).const, version);
  }
  assert.deepEqual(awr.AGENT_WORK_RECEIPT_CLAIM_LEVELS, awr.agentWorkReceiptSchemaV03.$defs.claim_level.enum);
  assert.deepEqual(awr.ORGX_REVIEW_LENS_KEYS, awr.orgxReviewExtensionSchema.$defs.lenses.required);
  assert.deepEqual(awr.ORGX_REVIEW_LAYER_KEYS, awr.orgxReviewExtensionSchema.$defs.layers.required);
  assert.equal(Object.keys(awr).filter((name) => /agent_?work|orgx|Utf16/i.test(name)).length, 54);
});
