// The integrity report, with the caller's own keys, cryptography and trust.

import { decode, encode } from "../bytes.js";
import { native } from "../load.js";
import type {
  AgentWorkContentDigest,
  AgentWorkDigest,
  AgentWorkIntegrity,
  AgentWorkReceipt,
  AgentWorkSignature,
} from "../receipt.js";
import type {
  AgentWorkContentHashState,
  AgentWorkCryptographicState,
  AgentWorkReceiptIntegrityReport,
  AgentWorkSignatureIntegrityReport,
  AgentWorkTrustState,
} from "../results.js";
import { Serializer } from "../serialize.js";
import {
  AGENT_WORK_RECEIPT_INTEGRITY_REPORT_VERSION,
  AGENT_WORK_RECEIPT_SIGNATURE_PROFILE,
} from "./constants.js";
import { type AgentWorkPublicKeyResolver, verifyAgentWorkEd25519Signature } from "./keys.js";
import {
  canonicalizeAgentWorkReceiptSignaturePayload,
  decodeAgentWorkReceiptSignature,
} from "./signature.js";

const VERIFIER_ANSWERS = ["verified", "invalid", "unsupported", "malformed"] as const;
const TRUST_ANSWERS = ["trusted", "untrusted", "unknown"] as const;
type Answer<Words extends readonly string[]> = Words[number] | Promise<Words[number]>;

export interface AgentWorkSignatureVerificationInput {
  readonly signature: AgentWorkSignature;
  readonly declared_content_hash: AgentWorkDigest;
  readonly computed_content_hash: AgentWorkContentDigest;
  readonly canonical_content: string;
  readonly signature_payload_canonical_json: string;
  readonly signature_payload: Uint8Array;
  readonly signature_bytes: Uint8Array;
}

export interface AgentWorkSignerTrustInput {
  readonly signature: AgentWorkSignature;
}

/** A callback that throws, or gives another answer, makes that signature's state `error`. */
export interface VerifyAgentWorkReceiptIntegrityOptions {
  /** Checks a signature by other means, in place of `resolve_public_key`. */
  readonly verify_signature?: (
    input: AgentWorkSignatureVerificationInput,
  ) => Answer<typeof VERIFIER_ANSWERS>;
  readonly resolve_public_key?: AgentWorkPublicKeyResolver;
  /** Is asked about every signature, even one that did not verify. */
  readonly evaluate_signer_trust?: (
    input: AgentWorkSignerTrustInput,
  ) => Answer<typeof TRUST_ANSWERS>;
}

/** The receipt as it was at the call, and what the WebAssembly found without any key. */
interface Snapshot {
  content: string;
  declared: AgentWorkDigest | undefined;
  signatures: readonly AgentWorkSignature[];
  found: {
    state: AgentWorkContentHashState;
    computed: AgentWorkContentDigest;
    signatures: (AgentWorkCryptographicState | "open")[];
  };
}

/**
 * The state of the hash and of each signature. The receipt is not validated, and no one boolean
 * sums the report up: check the content, a signature and its trust.
 */
export async function verifyAgentWorkReceiptIntegrity(
  receipt: AgentWorkReceipt,
  options: VerifyAgentWorkReceiptIntegrityOptions = {},
): Promise<AgentWorkReceiptIntegrityReport> {
  const snapshot = take(receipt);
  const { declared, found } = snapshot;
  const reports = snapshot.signatures.map((one, index) => report(snapshot, one, index, options));
  return {
    report_version: AGENT_WORK_RECEIPT_INTEGRITY_REPORT_VERSION,
    canonicalization: "RFC 8785",
    hash_scope: "receipt_without_integrity",
    content_hash: { state: found.state, computed: found.computed, ...(declared && { declared }) },
    signatures: await Promise.all(reports),
  };
}

function take(receipt: AgentWorkReceipt): Snapshot {
  const content = new Serializer().content(receipt);
  const stated = new Serializer().whole({ integrity: receipt.integrity || {} });
  const { integrity } = JSON.parse(stated) as { integrity: Partial<AgentWorkIntegrity> };
  const declared = integrity.content_hash || undefined;
  const signatures = integrity.signatures ?? [];
  if (!Array.isArray(signatures)) throw new TypeError("integrity.signatures is not an array.");
  // This throws for an entry that is null or has no value.
  signatures.forEach(decodeAgentWorkReceiptSignature);

  const rest = content === "{}" ? "}" : `,${content.slice(1)}`;
  const whole = `{"integrity":${JSON.stringify({ content_hash: declared, signatures })}${rest}`;
  const found = JSON.parse(native().integrity(encode(whole))) as Snapshot["found"];
  return { content, declared, signatures, found };
}

async function report(
  snapshot: Snapshot,
  signature: AgentWorkSignature,
  index: number,
  options: VerifyAgentWorkReceiptIntegrityOptions,
): Promise<AgentWorkSignatureIntegrityReport> {
  let state = snapshot.found.signatures[index] ?? "error";
  if (state === "open") state = await check(snapshot, signature, options).catch(failed);
  const { algorithm, encoding, key_id, attests } = signature;
  return {
    index,
    profile: AGENT_WORK_RECEIPT_SIGNATURE_PROFILE,
    algorithm,
    encoding,
    ...(key_id ? { key_id } : {}),
    ...(attests ? { attests } : {}),
    cryptographic_state: state,
    trust_state: await judge(signature, options).catch(failed),
  };
}

async function check(
  { content, declared, found }: Snapshot,
  signature: AgentWorkSignature,
  options: VerifyAgentWorkReceiptIntegrityOptions,
): Promise<AgentWorkCryptographicState> {
  if (!options.verify_signature && !options.resolve_public_key) return "not_checked";
  const bytes = decodeAgentWorkReceiptSignature(signature);
  if (declared === undefined || bytes === null) return "malformed";
  const payload = canonicalizeAgentWorkReceiptSignaturePayload(signature, declared);

  if (options.verify_signature) {
    const answer = await options.verify_signature({
      signature: copy(signature),
      declared_content_hash: copy(declared),
      computed_content_hash: copy(found.computed),
      canonical_content: decode(native().canonicalJson(encode(content))),
      signature_payload_canonical_json: payload,
      signature_payload: encode(payload),
      signature_bytes: bytes,
    });
    return VERIFIER_ANSWERS.includes(answer) ? answer : "error";
  }
  const asked = { key_id: signature.key_id, signature: copy(signature) };
  const key = await options.resolve_public_key?.(asked);
  if (key === undefined || key === null) return "not_checked";
  const verifies = await verifyAgentWorkEd25519Signature(key, encode(payload), bytes);
  return verifies ? "verified" : "invalid";
}

async function judge(
  signature: AgentWorkSignature,
  options: VerifyAgentWorkReceiptIntegrityOptions,
): Promise<AgentWorkTrustState> {
  if (!options.evaluate_signer_trust) return "not_evaluated";
  const answer = await options.evaluate_signer_trust({ signature: copy(signature) });
  return TRUST_ANSWERS.includes(answer) ? answer : "error";
}

function failed(): "error" {
  return "error";
}

function copy<Value>(json: Value): Value {
  return JSON.parse(JSON.stringify(json)) as Value;
}
