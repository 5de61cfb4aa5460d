// AJV and node:crypto, with no duplicate or semantic checks.

import assert from "node:assert/strict";
import { createHash, createPublicKey, verify } from "node:crypto";
import { readFileSync } from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";

/** @typedef {{ value: string, key_id: string }} Signature */
/** @typedef {{ integrity: { content_hash: { value: string }, signatures?: Signature[] } }} Receipt */

/** @type {(value: unknown) => string} */
export function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const members = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${members.map(([name, one]) => `${JSON.stringify(name)}:${canonical(one)}`).join(",")}}`;
}

const ajv = new Ajv2020({ strict: false });
formats.default(ajv);
const schema = readFileSync(`${import.meta.dirname}/../../schema/receipt.v0.3.json`, "utf8");
export const isValid = ajv.compile(JSON.parse(schema));

/**
 * A function that throws unless the receipt passes under the keys in this file.
 * @type {(keysPath: string) => (receipt: Receipt) => void}
 */
export function checker(keysPath) {
  /** @type {{ keys: { kid: string }[] }} */
  const jwks = JSON.parse(readFileSync(keysPath, "utf8"));
  const keys = new Map(jwks.keys.map((key) => [key.kid, createPublicKey({ key, format: "jwk" })]));
  return (receipt) => {
    assert(isValid(receipt));
    const { integrity, ...content } = receipt;
    const hash = createHash("sha256").update(canonical(content)).digest("hex");
    assert.equal(hash, integrity.content_hash.value);
    for (const { value, ...header } of integrity.signatures ?? []) {
      const payload = canonical({
        content_hash: { algorithm: "sha-256", value: hash },
        profile: "agent-work-receipt-signature/v0.1",
        protected: header,
      });
      const key = keys.get(header.key_id);
      assert(key && verify(null, Buffer.from(payload), key, Buffer.from(value, "base64url")));
    }
  };
}
