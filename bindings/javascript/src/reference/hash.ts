// Canonical JSON and the content hash.

import { decode, encode } from "../bytes.js";
import { native } from "../load.js";
import { checkString } from "../options.js";
import type { AgentWorkContentDigest, AgentWorkIntegrity, AgentWorkReceipt } from "../receipt.js";
import { Serializer } from "../serialize.js";

type Encoding = NonNullable<AgentWorkContentDigest["encoding"]>;

export interface WithAgentWorkReceiptContentHashOptions {
  /** Keeps the signatures. They verify only if the hash has not changed. */
  readonly preserve_signatures?: boolean;
}

/**
 * The RFC 8785 form of any JSON value.
 *
 * @throws {TypeError} A part of it is not JSON.
 */
export function canonicalizeAgentWorkJson(value: unknown): string {
  return canonical(new Serializer().whole(value));
}

/** The RFC 8785 form of a receipt without its `integrity`: the text that is hashed. */
export function canonicalizeAgentWorkReceiptContent(receipt: AgentWorkReceipt): string {
  return canonical(new Serializer().content(receipt));
}

/** The receipt's content hash. It rejects an integer beyond 2^53, which others would round. */
export async function hashAgentWorkReceiptContent(
  receipt: AgentWorkReceipt,
  encoding: Encoding = "hex",
): Promise<AgentWorkContentDigest> {
  return hash(new Serializer().content(receipt), encoding);
}

/** A deep copy of the receipt, with its content hash and by default with no signatures. */
export async function withAgentWorkReceiptContentHash(
  receipt: AgentWorkReceipt,
  encoding: Encoding = "hex",
  options: WithAgentWorkReceiptContentHashOptions = {},
): Promise<AgentWorkReceipt & { readonly integrity: AgentWorkIntegrity }> {
  const content = canonicalizeAgentWorkReceiptContent(receipt);
  let integrity: AgentWorkIntegrity = { content_hash: hash(content, encoding) };
  const signatures = options.preserve_signatures ? receipt.integrity?.signatures : undefined;
  if (signatures) {
    integrity = { ...integrity, signatures: JSON.parse(canonicalizeAgentWorkJson(signatures)) };
  }
  return Object.assign(JSON.parse(content) as AgentWorkReceipt, { integrity });
}

function canonical(json: string): string {
  return decode(native().canonicalJson(encode(json)));
}

function hash(json: string, encoding: Encoding): AgentWorkContentDigest {
  const value = native().contentHash(encode(json), checkString(encoding, "The encoding"));
  return { algorithm: "sha-256", value, encoding };
}
