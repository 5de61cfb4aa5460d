// A live value as validation reads it: what is not JSON becomes an issue, and nothing throws.

import { encode } from "../bytes.js";
import type { AgentWorkReceiptValidationIssue as Issue, IssueList } from "../results.js";
import { Serializer } from "../serialize.js";
import {
  AGENT_WORK_RECEIPT_MAX_INPUT_DEPTH as MAX_DEPTH,
  AGENT_WORK_RECEIPT_MAX_INPUT_NODES as MAX_VALUES,
} from "./constants.js";

/** A number too large for a double fits no schema, so it earns `schema.type` wherever it stands. */
const WRONG_TYPE = "1e400";

/** Ends the writing early: with an issue, or at a limit that the parser will report. */
class Stop {
  constructor(readonly issue?: Issue) {}
}

class LenientSerializer extends Serializer {
  /** What stood at each path that now holds `WRONG_TYPE`. */
  readonly replaced = new Map<string, string>();
  private values = 0;

  get textSoFar(): string {
    return this.text;
  }

  protected override foreign(what: string): void {
    this.replaced.set(this.path, what);
    this.text += WRONG_TYPE;
  }

  protected override loneSurrogate(): void {
    // It is written as an escape, which the parser reports.
  }

  protected override enter(container: object): void {
    if (this.ancestors.length === MAX_DEPTH) this.stopAtLimit();
    if (this.ancestors.includes(container)) {
      const message = "This points back to an object that holds it. Remove the cycle.";
      throw new Stop({ path: this.path, code: "input.circular_reference", message });
    }
  }

  protected override write(value: unknown): void {
    if (++this.values > MAX_VALUES) this.stopAtLimit();
    super.write(value);
  }

  private stopAtLimit(): never {
    this.text += "[]";
    throw new Stop();
  }
}

/** The issues that `check`, a function of the WebAssembly, finds in `value`. */
export function issuesOf(
  value: unknown,
  check: (json: Uint8Array) => string | undefined,
): IssueList | undefined {
  const serializer = new LenientSerializer(true);
  let found;
  try {
    found = check(encode(write(serializer, value)));
  } catch (thrown) {
    if (thrown instanceof Stop && thrown.issue) return only(thrown.issue);
    return unreadable(thrown instanceof Error ? thrown.message : "reading it threw an exception");
  }
  if (found === undefined) return undefined;
  const list = JSON.parse(found) as IssueList | { error: string };
  if ("error" in list) return unreadable(list.error);
  const issues = list.issues.map((issue) => {
    const what = issue.code === "schema.type" ? serializer.replaced.get(issue.path) : undefined;
    if (what === undefined) return issue;
    return { ...issue, message: `JSON cannot hold ${what}. Give a plain JSON value.` };
  });
  return { ...list, issues };
}

function write(serializer: LenientSerializer, value: unknown): string {
  try {
    return serializer.whole(value);
  } catch (thrown) {
    if (thrown instanceof Stop && !thrown.issue) return serializer.textSoFar;
    throw thrown;
  }
}

function unreadable(why: string): IssueList {
  return only({ path: "", code: "input.validation_failed", message: `It cannot be read: ${why}` });
}

function only(issue: Issue): IssueList {
  return { issues: [issue], issue_count: 1, issues_truncated: false };
}
