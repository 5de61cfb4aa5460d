// Options objects.

/** Refuses a misspelled option, which would otherwise switch a check off in silence. */
export function checkOptions(options: object, known: readonly string[]): void {
  if (typeof options !== "object" || options === null) {
    throw new TypeError(`The options are an object with any of: ${known.join(", ")}.`);
  }
  for (const name of Object.keys(options)) {
    if (!known.includes(name)) {
      throw new TypeError(`There is no option "${name}". There are: ${known.join(", ")}.`);
    }
  }
}

/** Refuses what is not a string, which the WebAssembly's glue would misread. */
export function checkString(value: unknown, what: string): string {
  if (typeof value !== "string") throw new TypeError(`${what} must be a string.`);
  return value;
}
