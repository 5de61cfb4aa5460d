// Arguments as the bytes that the WebAssembly reads.

import { MAX_INPUT_BYTES, Serializer, hasUnpairedUtf16Surrogate } from "./serialize.js";

/** The content of a file. */
export type Text = string | Uint8Array | ArrayBuffer;
/** JSON, as the content of a file or as a plain value. */
export type Json = Text | object;

const encoder = /* @__PURE__ */ new TextEncoder();
const decoder = /* @__PURE__ */ new TextDecoder("utf-8", { ignoreBOM: true });

export function decode(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

/** UTF-8, within the bound on one argument. */
export function encode(text: string): Uint8Array {
  return bounded(encoder.encode(text));
}

/** The bytes of a file's content or of a value, within the bound on one argument. */
export function bytesOf(input: Json): Uint8Array {
  return bounded(unboundedBytesOf(input));
}

export function unboundedBytesOf(input: Json): Uint8Array {
  if (typeof input === "string") return encoder.encode(escapeLoneSurrogates(input));
  if (input instanceof Uint8Array) return input;
  if (ArrayBuffer.isView(input)) {
    return new Uint8Array(input.buffer, input.byteOffset, input.byteLength);
  }
  if (input instanceof ArrayBuffer) return new Uint8Array(input);
  return encoder.encode(new Serializer(true).whole(input));
}

function bounded(bytes: Uint8Array): Uint8Array {
  if (bytes.length > MAX_INPUT_BYTES) {
    throw new TypeError(`The input is larger than ${MAX_INPUT_BYTES >> 20} MiB.`);
  }
  return bytes;
}

/**
 * UTF-8 would make U+FFFD of half a pair, and two texts would then share a hash. As an escape it
 * reaches the parser, which refuses it. One that follows a backslash is a bad escape either way.
 */
function escapeLoneSurrogates(text: string): string {
  if (!hasUnpairedUtf16Surrogate(text)) return text;
  return text.replace(/\\.|(\p{Surrogate})/gsu, (whole, half?: string) =>
    half === undefined ? whole : `\\u${half.charCodeAt(0).toString(16)}`,
  );
}
