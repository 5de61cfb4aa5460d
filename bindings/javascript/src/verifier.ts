// Verifying as the `awr-verify` command does, and reports.

import { type Json, type Text, bytesOf, unboundedBytesOf } from "./bytes.js";
import type * as Native from "./generated/native.js";
import { native } from "./load.js";
import { checkOptions, checkString } from "./options.js";
import type { VerifyResult } from "./results.js";
import { type ArchiveInput, Source } from "./source.js";

export interface VerifierOptions {
  /**
   * A JWKS, whose keys are matched by `kid`; or one public key for every signature, as hex,
   * base64url, a JWK, PEM or an OpenSSH line; or an array of these.
   */
  readonly keys?: Json | readonly Json[];
  /** The text of a policy file, whose signers are keys too and say which are trusted. */
  readonly trust?: Text;
  /** Gives `exit_code` 3 to a receipt that is not proven, as `--strict` does. */
  readonly strict?: boolean;
  /** The key of a ledger's log, or a C2SP log policy. A receipt then needs a `proof`. */
  readonly log?: Text;
}

export interface VerifyOptions {
  /** The spans to check the receipt's trace commitments against. */
  readonly spans?: Json;
  /** The text of the receipt's `.tlog-proof`. The answer is in the result's `log`. */
  readonly proof?: Text;
}

export interface ReportOptions {
  /** A whole page (the default), one `<article>` for `reportStylesheet()`, or GitHub Markdown. */
  readonly format?: "html" | "fragment" | "markdown";
}

/** Checks receipts against keys and a policy. Make one and keep it: used keys become faster. */
export class Verifier {
  /** @internal */
  readonly inner: Native.Verifier;

  /** @throws {TypeError} A key or the policy cannot be used. */
  constructor(options: VerifierOptions = {}) {
    checkOptions(options, ["keys", "trust", "strict", "log"]);
    const { keys = [], trust, strict, log } = options;
    const texts = (Array.isArray(keys) ? keys : [keys]).map(bytesOf);
    const [policy, pinned] = [optionalBytes(trust), optionalBytes(log)];
    const set = new (native().Keys)();
    for (const text of texts) set.add(text);
    this.inner = new (native().Verifier)(set, policy, Boolean(strict), pinned);
  }

  /**
   * What `awr-verify --json` says of the receipt. Whatever is wrong with its text is part of the
   * result, so look at `verdict`. Prefer the text to a parsed value, which has lost any repeated
   * member.
   *
   * @throws {TypeError} A value is not JSON, the spans cannot be read, or there is a proof and
   * no `log`.
   */
  verify(receipt: Json, options?: VerifyOptions): VerifyResult {
    const bytes = receiptBytes(receipt);
    if (options !== undefined) checkOptions(options, ["spans", "proof"]);
    const json =
      options === undefined
        ? this.handle().verify(bytes)
        : this.handle().verifyWith(bytes, optionalBytes(options.spans), optionalBytes(options.proof));
    return JSON.parse(json) as VerifyResult;
  }

  /** The result for each receipt of JSON Lines or a JSON array, plain, gzip or zstd. */
  *verifyArchive(archive: ArchiveInput): Generator<VerifyResult, void, undefined> {
    const source = new Source(archive);
    const reader = new (native().Archive)(source);
    try {
      for (;;) {
        const answers = reader.verifyNext(this.handle());
        source.rethrow();
        if (answers.length === 0) return;
        for (const json of answers) yield JSON.parse(json) as VerifyResult;
      }
    } finally {
      reader.free();
      source.close();
    }
  }

  /** The report of `awr report`: on one receipt, or a summary of an array of them. */
  report(receipts: Json | readonly Json[], options: ReportOptions = {}): string {
    checkOptions(options, ["format"]);
    const all: readonly Json[] = Array.isArray(receipts) ? receipts : [receipts];
    const reporter = new (native().Reporter)(this.handle());
    try {
      all.forEach((receipt, index) => reporter.add(`receipt ${index + 1}`, receiptBytes(receipt)));
      return reporter.write(checkString(options.format ?? "html", "The format"));
    } finally {
      reporter.free();
    }
  }

  /** Gives its memory back now. The garbage collector would do so only between tasks. */
  free(): void {
    if (!this.isFreed) this.inner.free();
    this.isFreed = true;
  }

  private isFreed = false;

  private handle(): Native.Verifier {
    if (this.isFreed) throw new TypeError("This Verifier was freed.");
    return this.inner;
  }
}

function optionalBytes(value: Json | undefined): Uint8Array | undefined {
  return value === undefined ? undefined : bytesOf(value);
}

/** The styles for a report in the format `fragment`. */
export function reportStylesheet(): string {
  return native().stylesheet();
}

/** @internal One byte past the limit earns the same answer as all of them. */
export function receiptBytes(receipt: Json): Uint8Array {
  const bytes = unboundedBytesOf(receipt);
  const limit = native().maxReceiptBytes();
  return bytes.length > limit ? bytes.subarray(0, limit + 1) : bytes;
}
