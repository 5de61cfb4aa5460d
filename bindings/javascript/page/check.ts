// From the form's inputs to a report.

import type { Reporter } from "../src/generated/native.js";
import type { LogCheck } from "../src/results.js";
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
  proof: Field;
  log: Field;
}

export interface Checked {
  count: number;
  /** HTML, in which a receipt's own text is escaped. */
  report: string;
  /** The names and reports of the first receipts that failed. */
  failures: [string, string][];
  /** Only if there is a proof or a log's key. */
  log?: LogCheck;
}

/** `progress` gets the count so far, and may throw to stop the work. */
export async function check(fields: Fields, progress: (count: number) => void): Promise<Checked> {
  const [trust, ...otherPolicies] = await contents(fields.policy);
  if (otherPolicies.length > 0) throw new Error("Give only one policy.");
  const verifier = new Verifier({ keys: await contents(fields.keys), trust });
  const reporter = new (native().Reporter)(verifier.inner);
  verifier.free();
  try {
    const proofs = await contents(fields.proof);
    let receipt: Uint8Array | undefined;
    for await (const input of fields.receipts.read()) {
      // A proof is often dropped together with its receipt.
      if (input.name.endsWith(".tlog-proof")) {
        proofs.push(input.bytes);
        continue;
      }
      const hasLines = /\.(jsonl|ndjson)$/i.test(input.name);
      if (hasLines || !reporter.addUnlessArchive(input.name, receiptBytes(input.bytes))) {
        await addArchive(reporter, input, progress);
      } else {
        receipt = input.bytes;
      }
      progress(reporter.count());
    }
    const failures = JSON.parse(reporter.failures()) as Checked["failures"];
    const count = reporter.count();
    const log = checkLog(count === 1 ? receipt : undefined, proofs, await contents(fields.log));
    return { count, report: reporter.write("fragment"), failures, log };
  } finally {
    reporter.free();
  }
}

function checkLog(
  receipt: Uint8Array | undefined,
  proofs: Uint8Array[],
  logs: Uint8Array[],
): LogCheck | undefined {
  if (proofs.length === 0 && logs.length === 0) return undefined;
  if (receipt === undefined || proofs.length > 1 || logs.length > 1) {
    return { state: "not_checked", reason: "give one receipt, with one proof and one key" };
  }
  if (logs.length === 0) return { state: "not_checked", reason: "that needs the log’s key" };
  const verifier = new Verifier({ log: logs[0] });
  try {
    return verifier.verify(receipt, { proof: proofs[0] }).log;
  } finally {
    verifier.free();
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
