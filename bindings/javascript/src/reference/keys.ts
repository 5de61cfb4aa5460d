// Public keys, and verifying with them.

import { bytesOf, decode } from "../bytes.js";
import type * as Native from "../generated/native.js";
import { native } from "../load.js";
import type { AgentWorkSignature } from "../receipt.js";

export interface AgentWorkEd25519Jwk {
  readonly kty: "OKP";
  readonly crv: "Ed25519";
  readonly x: string;
  readonly kid?: string;
  readonly use?: string;
  readonly alg?: string;
  readonly key_ops?: readonly string[];
}

export interface AgentWorkJsonWebKeySet {
  readonly keys: readonly object[];
}

/** 32 bytes, 64 hex digits, 43 base64url characters, a JWK or a WebCrypto key. */
export type AgentWorkPublicKey = Uint8Array | string | AgentWorkEd25519Jwk | CryptoKey;

export interface AgentWorkPublicKeyResolverInput {
  readonly key_id: string;
  readonly signature: AgentWorkSignature;
}

type Resolved = AgentWorkPublicKey | null | undefined;

/** Finds the key for a signature. With none, the signature is `not_checked`. */
export type AgentWorkPublicKeyResolver = (
  input: AgentWorkPublicKeyResolverInput,
) => Resolved | Promise<Resolved>;

export interface CreateAgentWorkKeyResolverOptions {
  /** A JWKS, or keys by their id. */
  readonly keys?: AgentWorkJsonWebKeySet | Readonly<Record<string, AgentWorkPublicKey>>;
  /** The key for every other id. */
  readonly fallback?: AgentWorkPublicKey;
}

/** A key that is used often becomes faster, so this many are kept. */
const KEPT_KEYS = 16;
const kept = /* @__PURE__ */ new Map<string, Native.Key>();
/** The bytes of the keys that were imported here, since WebCrypto will not give them back. */
const imported = /* @__PURE__ */ new WeakMap<CryptoKey, Uint8Array>();

/**
 * A key's 32 bytes. Whether they are a usable key is not checked.
 *
 * @throws {TypeError} It is not bytes, hex, base64url or an Ed25519 JWK.
 */
export function decodeAgentWorkEd25519PublicKey(key: AgentWorkPublicKey): Uint8Array {
  let bytes: Uint8Array | undefined;
  if (key instanceof Uint8Array) bytes = key;
  else if (typeof key === "string") bytes = native().decodeKey(key.trim(), true);
  else if (isJwk(key)) bytes = native().decodeKey(key.x, false);
  if (bytes?.length !== 32) {
    throw new TypeError(
      "An Ed25519 public key is 32 bytes, 64 hex digits, 43 base64url characters or a JWK.",
    );
  }
  return bytes;
}

/** The key as a `CryptoKey`. It rejects a key of small order, for which anyone could sign. */
export async function importAgentWorkEd25519PublicKey(key: AgentWorkPublicKey): Promise<CryptoKey> {
  if (isCryptoKey(key)) return checked(key);
  const bytes = new Uint8Array(decodeAgentWorkEd25519PublicKey(key));
  loaded(bytes);
  const made = await crypto.subtle.importKey("raw", bytes, "Ed25519", false, ["verify"]);
  imported.set(made, bytes);
  return made;
}

/** Whether `signature` is the key's signature of `message`, by Ed25519's strict rules. */
export async function verifyAgentWorkEd25519Signature(
  key: AgentWorkPublicKey,
  message: Uint8Array,
  signature: Uint8Array,
): Promise<boolean> {
  if (!(signature instanceof Uint8Array) || signature.length !== 64) {
    throw new TypeError("An Ed25519 signature is 64 bytes.");
  }
  if (!(message instanceof Uint8Array)) throw new TypeError("The message must be a Uint8Array.");
  if (!isCryptoKey(key)) {
    return loaded(decodeAgentWorkEd25519PublicKey(key)).verifies(bytesOf(message), signature);
  }
  let bytes = imported.get(checked(key));
  if (bytes === undefined && key.extractable) {
    bytes = new Uint8Array(await crypto.subtle.exportKey("raw", key));
  }
  if (bytes !== undefined) return loaded(bytes).verifies(bytesOf(message), signature);
  // Only WebCrypto knows this key's bytes.
  return crypto.subtle.verify("Ed25519", key, new Uint8Array(signature), new Uint8Array(message));
}

/**
 * A resolver over a fixed table. A JWKS's keys that are not for verifying are skipped.
 *
 * @throws {TypeError} The JWKS has a malformed Ed25519 key, or two keys for one `kid`.
 */
export function createAgentWorkKeyResolver({
  keys = {},
  fallback,
}: CreateAgentWorkKeyResolverOptions): (input: { readonly key_id: string }) => Resolved {
  const table = new Map<string, AgentWorkPublicKey>(
    Object.hasOwn(keys, "keys") && Array.isArray(keys.keys)
      ? usable(keys.keys)
      : Object.entries(keys as Record<string, AgentWorkPublicKey>),
  );
  return ({ key_id }) => (table.has(key_id) ? table.get(key_id) : fallback);
}

function usable(keys: readonly unknown[]): [string, AgentWorkEd25519Jwk][] {
  const listed = JSON.parse(native().usableKeys(decode(bytesOf({ keys })))) as [string, string][];
  const wanted = new Map(listed);
  const found: [string, AgentWorkEd25519Jwk][] = [];
  for (const key of keys) {
    if (isJwk(key) && key.kid !== undefined && wanted.get(key.kid) === key.x) {
      found.push([key.kid, key]);
    }
  }
  return found;
}

function loaded(bytes: Uint8Array): Native.Key {
  const name = String.fromCharCode(...bytes);
  let key = kept.get(name);
  if (key === undefined) {
    key = new (native().Key)(bytes);
    for (const [oldest, unused] of kept) {
      if (kept.size < KEPT_KEYS) break;
      kept.delete(oldest);
      unused.free();
    }
    kept.set(name, key);
  }
  return key;
}

function isJwk(key: unknown): key is AgentWorkEd25519Jwk {
  const { kty, crv, x } = (key ?? {}) as Record<string, unknown>;
  return kty === "OKP" && crv === "Ed25519" && typeof x === "string";
}

function isCryptoKey(key: unknown): key is CryptoKey {
  return typeof CryptoKey === "function" && key instanceof CryptoKey;
}

function checked(key: CryptoKey): CryptoKey {
  if (key.type !== "public" || key.algorithm.name !== "Ed25519") {
    throw new TypeError("The CryptoKey is not a public Ed25519 key.");
  }
  return key;
}
