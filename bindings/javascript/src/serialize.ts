// A live JavaScript value as JSON text. `JSON.stringify` alone would not do: it drops or changes what
// JSON cannot hold, and runs getters and `toJSON`, so that different values would share a hash.

import { pointer } from "./errors.js";
import { plainText } from "./plain.js";

/** The WebAssembly's own bound on nesting. */
const MAX_DEPTH = 512;
/** WebAssembly never gives memory back, and a parsed text takes many times its length. */
export const MAX_INPUT_BYTES = 64 << 20;

// eslint-disable-next-line no-control-regex -- these are the characters that JSON escapes
const NEEDS_ESCAPES = /["\\\u0000-\u001f\ud800-\udfff]/;
const LONE_SURROGATE = /\p{Surrogate}/u;

/** Whether the string has half of a surrogate pair, which is no character. */
export function hasUnpairedUtf16Surrogate(text: string): boolean {
  return LONE_SURROGATE.test(text);
}

/** Writes a value, and throws a `TypeError` with a pointer at the first part that is not JSON. */
export class Serializer {
  protected text = "";
  protected readonly ancestors: object[] = [];
  private readonly steps: (string | number)[] = [];

  /** With `omitsUndefined`, a member that is `undefined` counts as absent. */
  constructor(private readonly omitsUndefined = false) {}

  /** The text of `value`. */
  whole(value: unknown): string {
    const plain = plainText(value);
    if (plain !== undefined) return plain;
    this.write(value);
    return this.text;
  }

  /** The text of a receipt of any class, with its `integrity` unread. */
  content(receipt: object): string {
    if (typeof receipt !== "object" || receipt === null || Array.isArray(receipt)) {
      throw new TypeError("A receipt is an object.");
    }
    const names = Object.keys(receipt).filter((name) => name !== "integrity");
    const members = names.map((name) => [name, Object.getOwnPropertyDescriptor(receipt, name)?.value]);
    const plain = plainText(Object.fromEntries(members));
    if (plain !== undefined) return plain;
    this.ancestors.push(receipt);
    this.members(receipt, names);
    return this.text;
  }

  protected get path(): string {
    return pointer(this.steps);
  }

  protected refuse(what: string): never {
    throw new TypeError(`JSON cannot hold ${what} (at ${this.path || "the root"}).`);
  }

  /** Meets a value of a kind that JSON lacks. */
  protected foreign(what: string): void {
    this.refuse(what);
  }

  protected loneSurrogate(): void {
    this.refuse("an unpaired UTF-16 surrogate");
  }

  protected enter(container: object): void {
    if (this.ancestors.includes(container)) this.refuse("a circular reference");
    if (this.ancestors.length === MAX_DEPTH) {
      throw new TypeError(`Arrays and objects are nested more than ${MAX_DEPTH} deep.`);
    }
  }

  protected write(value: unknown): void {
    // One object that is used many times can make a small value into an endless text.
    if (this.text.length > MAX_INPUT_BYTES) {
      throw new TypeError(`The value takes more than ${MAX_INPUT_BYTES >> 20} MiB as JSON.`);
    }
    if (typeof value === "string") this.string(value);
    else if (typeof value === "boolean" || value === null) this.text += `${value}`;
    else if (typeof value === "object") this.container(value);
    else if (typeof value !== "number") this.foreign(`a value of type ${typeof value}`);
    else if (Number.isFinite(value)) this.text += `${value}`;
    else this.foreign("a non-finite number");
  }

  private string(value: string): void {
    if (!NEEDS_ESCAPES.test(value)) {
      this.text += `"${value}"`;
      return;
    }
    if (hasUnpairedUtf16Surrogate(value)) this.loneSurrogate();
    this.text += JSON.stringify(value);
  }

  private container(value: object): void {
    const isArray = Array.isArray(value);
    const prototype: unknown = Object.getPrototypeOf(value);
    if (!isArray && prototype !== Object.prototype && prototype !== null) {
      this.foreign("an object that is not plain, such as a Date, a Map or a class instance");
      return;
    }
    this.enter(value);
    this.ancestors.push(value);
    if (isArray) this.items(value);
    else this.members(value, Object.keys(value));
    this.ancestors.pop();
  }

  private items(array: readonly unknown[]): void {
    const length = array.length;
    this.text += "[";
    for (let index = 0; index < length; index++) {
      if (index > 0) this.text += ",";
      this.steps.push(index);
      this.write(this.read(array, index));
      this.steps.pop();
    }
    if (Object.keys(array).length > length) this.refuse("a named member of an array");
    this.text += "]";
  }

  private members(object: object, names: readonly string[]): void {
    let separator = "";
    this.text += "{";
    for (const name of names) {
      this.steps.push(name);
      const value = this.read(object, name);
      if (value !== undefined || !this.omitsUndefined) {
        this.text += separator;
        separator = ",";
        this.string(name);
        this.text += ":";
        this.write(value);
      }
      this.steps.pop();
    }
    this.text += "}";
  }

  /** A getter is never run: it could answer the hash one way and the reader another. */
  private read(container: object, key: string | number): unknown {
    const property = Object.getOwnPropertyDescriptor(container, key);
    if (property === undefined) this.refuse("a hole in an array");
    if (!("value" in property)) this.refuse("an accessor");
    return property.value;
  }
}
