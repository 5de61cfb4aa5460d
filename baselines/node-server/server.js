// A plain receipt server: node:http, AJV and better-sqlite3, with a durable commit per import.
// It checks the schema only, and keeps no seal or search index. With --no-hash, a validation
// also leaves out the content hash that the API answers with.
//
//     API_KEY=… node server.js DATABASE_FILE [--no-hash]

import { createHash, randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";

import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import Database from "better-sqlite3";
import { canonicalize } from "json-canonicalize";

/** @typedef {{ schema_version: string, receipt_id: string, integrity?: unknown }} Receipt */
/** @typedef {[status: number, body: object]} Answer */

const MAX_BYTES = 278_528;
const HASHING = !process.argv.includes("--no-hash");

const ajv = new Ajv2020({ strict: false });
formats.default(ajv);
const validators = new Map(
  ["v0.1", "v0.2", "v0.3"].map((version) => {
    const file = new URL(`../../schema/receipt.${version}.json`, import.meta.url);
    return [`agent-work-receipt/${version}`, ajv.compile(JSON.parse(readFileSync(file, "utf8")))];
  }),
);

const database = new Database(process.argv[2]);
database.pragma("journal_mode = WAL");
database.pragma("synchronous = FULL");
database.exec(`
  CREATE TABLE IF NOT EXISTS receipts (
    id TEXT NOT NULL UNIQUE, key TEXT NOT NULL UNIQUE, digest TEXT NOT NULL,
    external_id TEXT NOT NULL, imported_at TEXT NOT NULL, body TEXT NOT NULL);
  CREATE INDEX IF NOT EXISTS by_external_id ON receipts (external_id)`);
const insert = database.prepare("INSERT INTO receipts VALUES (?, ?, ?, ?, ?, ?)");
/** @type {Database.Statement<[string], { id: string, digest: string }>} */
const byKey = database.prepare("SELECT id, digest FROM receipts WHERE key = ?");

/**
 * @param {number} status
 * @param {string} code
 * @param {unknown} [details]
 * @returns {Answer}
 */
const refusal = (status, code, details) => [status, { error: { code, message: code, details } }];

/** @param {string} text */
const sha256 = (text) => createHash("sha256").update(text).digest("hex");

/**
 * @param {Receipt} receipt
 * @returns {Answer | undefined}
 */
function fault(receipt) {
  const check = validators.get(receipt?.schema_version);
  return check?.(receipt) ? undefined : refusal(422, "invalid_agent_work_receipt", check?.errors);
}

/**
 * @param {Receipt} receipt
 * @returns {Answer}
 */
function describe(receipt) {
  const { schema_version, receipt_id } = receipt;
  delete receipt.integrity;
  const content_hash = HASHING ? { computed: sha256(canonicalize(receipt)) } : undefined;
  return [200, { ok: true, valid: true, schema_version, receipt: { receipt_id }, content_hash }];
}

/**
 * @param {{ receipt: Receipt, idempotency_key?: string }} envelope
 * @returns {Answer}
 */
function store({ receipt, idempotency_key }) {
  const refused = fault(receipt);
  if (refused) return refused;
  const text = canonicalize(receipt);
  const digest = sha256(text);
  const key = idempotency_key ?? digest;
  const earlier = byKey.get(key);
  if (earlier?.digest === digest) return [200, { ok: true, receipt_id: earlier.id, idempotent: true }];
  if (earlier) return refusal(409, "idempotency_key_conflict");
  const [receipt_id, imported_at] = [randomUUID(), new Date().toISOString()];
  insert.run(receipt_id, key, digest, receipt.receipt_id, imported_at, text);
  return [201, { ok: true, receipt_id, idempotent: false, imported_at }];
}

/**
 * @param {import("node:http").IncomingMessage} request
 * @param {Buffer} body
 * @returns {Answer}
 */
function route(request, body) {
  let json;
  try {
    json = JSON.parse(body.toString());
  } catch {
    return refusal(400, "invalid_json");
  }
  if (request.url === "/api/v1/agent-work-receipts/validate") return fault(json) ?? describe(json);
  if (request.url !== "/api/v1/agent-work-receipts") return refusal(404, "not_found");
  const known = request.headers.authorization === `Bearer ${process.env.API_KEY}`;
  return known ? store(json ?? {}) : refusal(401, "unauthorized");
}

const server = createServer((request, response) => {
  /** @type {Buffer[]} */
  const chunks = [];
  let length = 0;
  request.on("data", (/** @type {Buffer} */ chunk) => {
    length += chunk.length;
    if (length <= MAX_BYTES) chunks.push(chunk);
  });
  request.on("end", () => {
    const [status, body] =
      length > MAX_BYTES ? refusal(413, "too_large") : route(request, Buffer.concat(chunks));
    response.statusCode = status;
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify(body));
  });
});
server.listen(0, "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.error(JSON.stringify({ message: "listening", url: `http://127.0.0.1:${port}` }));
});
