// Keys to sign with, and the forms of a public key.

import { type Json, bytesOf } from "./bytes.js";
import type * as Native from "./generated/native.js";
import { native } from "./load.js";
import { checkOptions, checkString } from "./options.js";

/** A public key in each form in which it is written. */
export interface PublicKey {
  /** The id that its signatures name. */
  readonly keyId: string;
  readonly base64url: string;
  readonly hex: string;
  readonly pem: string;
  /** The text of a JWKS with this one key, for `keys` or `awr-verify --keys`. */
  readonly jwks: string;
}

export interface KeyOptions {
  /** The id that its signatures name. The default is its RFC 7638 thumbprint. */
  readonly keyId?: string;
}

/** An Ed25519 private key. Printing it shows only the public half. */
export class SigningKey {
  readonly publicKey: PublicKey;
  #secret: Native.SigningKey | undefined;

  private constructor(secret: object) {
    this.#secret = secret as Native.SigningKey;
    this.publicKey = described(this.#secret.describe());
  }

  /** A new random key. */
  static generate(options: KeyOptions = {}): SigningKey {
    const seed = crypto.getRandomValues(new Uint8Array(32));
    const key = new SigningKey(native().SigningKey.fromSeed(seed, keyId(options)));
    seed.fill(0);
    return key;
  }

  /** Reads PKCS#8 PEM, a private JWK or an OpenSSH key. A JWK keeps its `kid`. */
  static parse(text: Json, options: KeyOptions = {}): SigningKey {
    return new SigningKey(native().SigningKey.read(bytesOf(text), keyId(options)));
  }

  /** The secret, as PKCS#8 PEM. */
  toPem(): string {
    return this.secret().toPem();
  }

  /** Gives its memory back now. The garbage collector would do so only between tasks. */
  free(): void {
    this.#secret?.free();
    this.#secret = undefined;
  }

  /** @internal */
  secret(): Native.SigningKey {
    if (this.#secret === undefined) throw new TypeError("This SigningKey was freed.");
    return this.#secret;
  }
}

/** Reads a public key from hex, base64url, a JWK, a JWKS with one key, PEM or an OpenSSH line. */
export function parsePublicKey(text: Json, options: KeyOptions = {}): PublicKey {
  return described(native().describePublicKey(bytesOf(text), keyId(options)));
}

function keyId(options: KeyOptions): string | undefined {
  checkOptions(options, ["keyId"]);
  return options.keyId === undefined ? undefined : checkString(options.keyId, "keyId");
}

function described(json: string): PublicKey {
  const { key_id, ...forms } = JSON.parse(json) as Omit<PublicKey, "keyId"> & { key_id: string };
  return { keyId: key_id, ...forms };
}
