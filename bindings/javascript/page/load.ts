// Stands in for the package's `load.ts`. The page holds its module compressed, to stay small.

import init, * as exported from "../src/generated/native.js";

export function native(): typeof exported {
  return exported;
}

export async function load(base64: string): Promise<void> {
  const compressed = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const stream = new Blob([compressed]).stream().pipeThrough(new DecompressionStream("gzip"));
  await init({ module_or_path: await new Response(stream).arrayBuffer() });
}
