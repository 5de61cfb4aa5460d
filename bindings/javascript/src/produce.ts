// Building and signing. Each call gives the text of a receipt, ready for a file.

import { type Json, type Text, bytesOf, decode } from "./bytes.js";
import { SigningKey } from "./keys.js";
import { native } from "./load.js";
import { checkOptions } from "./options.js";
import type * as records from "./receipt.js";
import type { AgentWorkSignatureAttestation } from "./results.js";

type Receipt = records.AgentWorkReceipt;
type Stated = "actor" | "intent" | "actions" | "evidence" | "timestamps" | "lineage";

/** The members of a receipt, of which only four are required. */
export interface Draft extends Partial<Omit<Receipt, Stated | "integrity">> {
  /** An actor, or `TYPE:ID` such as `agent:docs-bot`. */
  readonly actor: records.AgentWorkActor | string;
  /** An intent, or its summary. */
  readonly intent: records.AgentWorkIntent | string;
  readonly actions: Receipt["actions"];
  readonly evidence: Receipt["evidence"];
  /** Each defaults to now. */
  readonly timestamps?: Partial<records.AgentWorkTimestamps>;
  readonly lineage?: Partial<records.AgentWorkLineage>;
}

/**
 * A valid, hashed receipt. What it is not told, it does not claim: the authority and the outcome
 * are unknown, the cost is 0 `XXX`, and the work is unverified.
 *
 * @throws {AgentWorkReceiptValidationError} It would not be valid.
 */
export function buildReceipt(draft: Draft): string {
  return native().build(bytesOf(draft), newId(), new Date().toISOString());
}

export interface SignOptions {
  /** The id by which verifiers find the key. The default is the key's own, or its thumbprint. */
  readonly keyId?: string;
  /** Who signs, as `TYPE:ID`. */
  readonly signer?: string;
  /** `observed` if the signer saw the facts itself; `ingested` for custody of the bytes alone. */
  readonly attests?: AgentWorkSignatureAttestation;
  /** An RFC 3339 time. The default is now. */
  readonly signedAt?: string;
  /** Signs even an altered receipt, with a new hash and without its earlier signatures. */
  readonly rehash?: boolean;
}

/**
 * The receipt with one more signature, and with a content hash if it had none. `key` is a
 * `SigningKey`, or a WebCrypto Ed25519 key pair whose private half need not be extractable.
 * It rejects a receipt that is invalid or was altered.
 */
export async function signReceipt(
  receipt: Json,
  key: SigningKey | CryptoKeyPair | CryptoKey,
  options: SignOptions = {},
): Promise<string> {
  checkOptions(options, ["keyId", "signer", "attests", "signedAt", "rehash"]);
  const { keyId, signer, attests, signedAt, rehash } = options;
  const now = new Date().toISOString();
  const terms = JSON.stringify({ key_id: keyId, signer, attests, signed_at: signedAt, rehash, now });
  // A copy, which the caller cannot change while the key is at work.
  const bytes = new Uint8Array(bytesOf(receipt));
  if (key instanceof SigningKey) return key.secret().sign(bytes, terms);

  const { privateKey, publicBytes } = await halves(key);
  const message = native().messageToSign(bytes, publicBytes, terms);
  const signature =
    message && (await crypto.subtle.sign("Ed25519", privateKey, new Uint8Array(message)));
  return native().addSignature(bytes, publicBytes, terms, new Uint8Array(signature ?? []));
}

async function halves(
  key: CryptoKeyPair | CryptoKey,
): Promise<{ privateKey: CryptoKey; publicBytes: Uint8Array }> {
  const pair = key instanceof CryptoKey ? { privateKey: key, publicKey: key } : key;
  const privateKey = pair?.privateKey;
  if (privateKey?.algorithm?.name !== "Ed25519" || privateKey.type !== "private") {
    throw new TypeError("The key must be a SigningKey, or a WebCrypto Ed25519 key pair.");
  }
  if (!pair.publicKey?.extractable) {
    throw new TypeError("The public key cannot be read; give { privateKey, publicKey }.");
  }
  const { x = "" } = await crypto.subtle.exportKey("jwk", pair.publicKey);
  return { privateKey, publicBytes: bytesOf(x) };
}

export interface TraceOptions {
  /** Which trace to take, if the spans are of several. */
  readonly traceId?: string;
  /** Who did the work, as `TYPE:ID`. The default is the agent or service that the spans name. */
  readonly actor?: string;
  /** What was asked. */
  readonly intent?: string;
  /** Who set the agent to work, as `TYPE:ID`. */
  readonly delegatedBy?: string;
  /** The text of a price file, for an estimate if the spans state no cost. */
  readonly prices?: Text;
}

/**
 * The hashed, unsigned receipt of an agent's OpenTelemetry trace, with a commitment to its spans.
 * Further receipts follow only if the calls do not fit in one. `spans` is OTLP/JSON, JSON Lines or
 * an array.
 *
 * @throws {TypeError} The spans are not those of one trace that follows the GenAI conventions.
 */
export function receiptsFromTrace(spans: Json, options: TraceOptions = {}): [string, ...string[]] {
  checkOptions(options, ["traceId", "actor", "intent", "delegatedBy", "prices"]);
  const terms = JSON.stringify({
    receipt_id: newId(),
    now_millis: Date.now(),
    trace_id: options.traceId,
    actor: options.actor,
    intent: options.intent,
    delegated_by: options.delegatedBy,
    prices: options.prices === undefined ? undefined : decode(bytesOf(options.prices)),
  });
  const json = native().receiptsFromTrace(bytesOf(spans), terms);
  const { receipts, note } = JSON.parse(json) as { receipts: string[]; note: string };
  const [first, ...rest] = receipts;
  if (first === undefined) throw new TypeError(note);
  return [first, ...rest];
}

/** `crypto.randomUUID` is absent from pages that are served without TLS. */
function newId(): string {
  return native().newId(BigInt(Date.now()), crypto.getRandomValues(new Uint8Array(10)));
}
