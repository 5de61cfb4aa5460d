// The quick way from a value to JSON text, for the usual value that has nothing odd in it.

/** Anything deeper or larger takes the careful way, which also finds circles. */
const MAX_DEPTH = 32;
const MAX_CHARACTERS = 1 << 18;
/** Each value counts as this many characters more than its text. */
const CHARACTERS_A_VALUE = 16;

/** What `JSON.stringify` writes, if it drops, changes and runs nothing on the way. */
export function plainText(value: unknown): string | undefined {
  if (roomLeft(value, 0, MAX_CHARACTERS) < 0) return undefined;
  const text = JSON.stringify(value);
  // It escapes a surrogate only if that is half a pair.
  return text.includes("\\ud") ? undefined : text;
}

/** What `value` leaves of `room`. It is negative if that is too little, or the value is odd. */
function roomLeft(value: unknown, depth: number, room: number): number {
  room -= CHARACTERS_A_VALUE;
  if (typeof value === "string") return room - value.length;
  if (typeof value === "number") return Number.isFinite(value) ? room : -1;
  if (typeof value === "boolean" || value === null) return room;
  if (typeof value !== "object" || depth === MAX_DEPTH || "toJSON" in value) return -1;

  const isArray = Array.isArray(value);
  if (!isArray && Object.getPrototypeOf(value) !== Object.prototype) return -1;
  if (isArray && value.length > room) return -1;
  const names = Object.keys(value);
  if (isArray && names.length !== value.length) return -1;
  for (let index = 0; index < names.length && room >= 0; index++) {
    const name = names[index] as string;
    // A hole has no descriptor, and an accessor's has no value.
    const property = Object.getOwnPropertyDescriptor(value, isArray ? index : name);
    room = roomLeft(property?.value, depth + 1, room - name.length);
  }
  return room;
}
