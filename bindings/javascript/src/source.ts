// An archive's bytes, handed to the WebAssembly a buffer at a time.

import { type Text, unboundedBytesOf } from "./bytes.js";

/** A whole archive, or its pieces in order. */
export type ArchiveInput = Text | Iterable<Uint8Array>;

export class Source {
  private readonly pieces: Iterator<Uint8Array>;
  private piece: Uint8Array = new Uint8Array();
  private failure?: { thrown: unknown };

  constructor(input: ArchiveInput) {
    const isWhole =
      typeof input === "string" || ArrayBuffer.isView(input) || input instanceof ArrayBuffer;
    const pieces = isWhole ? [unboundedBytesOf(input)] : input;
    if (typeof pieces?.[Symbol.iterator] !== "function") {
      throw new TypeError("An archive is a string, bytes, or an iterable of Uint8Array.");
    }
    this.pieces = pieces[Symbol.iterator]();
  }

  /** An exception must not pass through the WebAssembly, so it is kept for `rethrow`. */
  read(buffer: Uint8Array): number {
    try {
      while (this.piece.length === 0) {
        const next = this.pieces.next();
        if (next.done) return 0;
        if (!ArrayBuffer.isView(next.value)) throw new TypeError("A piece must be a Uint8Array.");
        this.piece = unboundedBytesOf(next.value);
      }
      const length = Math.min(buffer.length, this.piece.length);
      buffer.set(this.piece.subarray(0, length));
      this.piece = this.piece.subarray(length);
      return length;
    } catch (thrown) {
      this.failure ??= { thrown };
      return 0;
    }
  }

  rethrow(): void {
    if (this.failure) throw this.failure.thrown;
  }

  close(): void {
    this.pieces.return?.();
  }
}
