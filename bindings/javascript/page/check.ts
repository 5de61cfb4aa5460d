// From the form's inputs to a report.

import type { Reporter } from "../src/generated/native.js";
import { Source } from "../src/source.js";
import { Verifier, receiptBytes } from "../src/verifier.js";
import type { Field, Input } from "./field.js";
import { native } from "./load.js";

/** The page answers its user at least this often while it reads an archive. */
const TURN_MILLISECONDS = 100;

export interface Fields {
  receipts: Field;
  keys: Field;
  policy: Field;
}

export interface Checked {
  count: number;
  /** HTML, in which a receipt's own text is escaped. */
  report: string;
  /** The names and reports of the first receipts that failed. */
  failures: [string, string][];
}

/** `progress` gets the count so far, and may throw to stop the work. */
export async function check(fields: Fields, progress: (count: number) => void): Promise<Checked> {
  const [trust, ...otherPolicies] = await contents(fields.policy);
  if (otherPolicies.length > 0) throw new Error("Give only one policy.");
  const verifier = new Verifier({ keys: await contents(fields.keys), trust });
  const reporter = new (native().Reporter)(verifier.inner);
  verifier.free();
  try {
    for await (const input of fields.receipts.read()) {
      const hasLines = /\.(jsonl|ndjson)$/i.test(input.name);
      if (hasLines || !reporter.addUnlessArchive(input.name, receiptBytes(input.bytes))) {
        await addArchive(reporter, input, progress);
      }
      progress(reporter.count());
    }
    const failures = JSON.parse(reporter.failures()) as Checked["failures"];
    return { count: reporter.count(), report: reporter.write("fragment"), failures };
  } finally {
    reporter.free();
  }
}

async function contents(field: Field): Promise<Uint8Array[]> {
  const all = [];
  for await (const { bytes } of field.read()) all.push(bytes);
  return all;
}

async function addArchive(
  reporter: Reporter,
  { name, bytes }: Input,
  progress: (count: number) => void,
): Promise<void> {
  const archive = new (native().Archive)(new Source(bytes));
  try {
    let turn = performance.now();
    while (reporter.addNext(name, archive)) {
      if (performance.now() - turn < TURN_MILLISECONDS) continue;
      progress(reporter.count());
      await new Promise((resume) => setTimeout(resume));
      turn = performance.now();
    }
  } finally {
    archive.free();
  }
}
