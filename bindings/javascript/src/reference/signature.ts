// One signature: its bytes, and the message that it signs.

import { bytesOf, decode } from "../bytes.js";
import { native } from "../load.js";
import type { AgentWorkDigest, AgentWorkSignature } from "../receipt.js";
import {
  AGENT_WORK_RECEIPT_SIGNATURE_ALGORITHM as ALGORITHM,
  AGENT_WORK_RECEIPT_SIGNATURE_ENCODING as ENCODING,
} from "./constants.js";

/**
 * The message that `signature` signs. Its `value` is not read.
 *
 * @throws {TypeError} The hash cannot be read, or the signature is not of the profile.
 */
export function canonicalizeAgentWorkReceiptSignaturePayload(
  signature: Omit<AgentWorkSignature, "value">,
  declaredContentHash: AgentWorkDigest,
): string {
  const { algorithm, encoding, key_id, signer, signed_at, attests } = signature;
  if (algorithm !== ALGORITHM || encoding !== ENCODING) {
    throw new TypeError(`A signature is ${ALGORITHM}, in ${ENCODING}.`);
  }
  if (key_id === undefined) throw new TypeError("The signature has no key_id.");
  const header = {
    algorithm,
    encoding,
    key_id,
    signer: signer || undefined,
    signed_at: signed_at || undefined,
    attests: attests || undefined,
  };
  const receipt = { integrity: { content_hash: declaredContentHash } };
  return decode(native().signaturePayload(bytesOf(receipt), bytesOf(header)));
}

/** The signature's 64 bytes; `null` if it is of another kind, or badly spelled. */
export function decodeAgentWorkReceiptSignature(signature: AgentWorkSignature): Uint8Array | null {
  const { algorithm, encoding, value } = signature;
  if (algorithm !== ALGORITHM || encoding !== ENCODING) return null;
  if (value === undefined || value === null) throw new TypeError("The signature has no value.");
  return (typeof value === "string" && native().decodeSignature(value)) || null;
}
