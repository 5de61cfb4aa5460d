// The WebAssembly, which is part of the JavaScript so that no bundler needs a plug-in.

import { MODULE_BASE64 } from "./generated/module.js";
import * as exported from "./generated/native.js";

let loaded = false;

/** The module's exports. The first call compiles it, so an import alone costs little. */
export function native(): typeof exported {
  if (!loaded) {
    exported.initSync({ module: fromBase64(MODULE_BASE64) });
    loaded = true;
  }
  return exported;
}

function fromBase64(text: string): Uint8Array {
  if (globalThis.Buffer !== undefined) return globalThis.Buffer.from(text, "base64");
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}
