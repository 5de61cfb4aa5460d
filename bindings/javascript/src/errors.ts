// The package's errors, and issues as text.

import { AGENT_WORK_RECEIPT_MAX_VALIDATION_ISSUES } from "./reference/constants.js";
import type { AgentWorkReceiptValidationIssue as Issue, IssueList } from "./results.js";

/** A receipt breaks the contract's rules. */
export class AgentWorkReceiptValidationError extends TypeError {
  override readonly name = "AgentWorkReceiptValidationError";
  /** The first 100 issues, sorted. */
  readonly issues: readonly Issue[];
  /** How many were found, listed or not. */
  readonly issue_count: number;
  /** Whether more were found than are listed. */
  readonly issues_truncated: boolean;

  constructor(
    issues: readonly Issue[],
    totals: { readonly issue_count?: number; readonly issues_truncated?: boolean } = {},
  ) {
    const listed = sorted(issues).slice(0, AGENT_WORK_RECEIPT_MAX_VALIDATION_ISSUES);
    const count = Math.max(0, totals.issue_count ?? listed.length);
    const truncated = totals.issues_truncated ?? count > listed.length;
    const lines = ["The receipt is not valid:", formatAgentWorkReceiptIssues(listed)];
    if (truncated) lines.push(`and ${Math.max(0, count - listed.length)} more`);
    super(lines.join("\n"));
    this.issues = listed;
    this.issue_count = count;
    this.issues_truncated = truncated;
  }
}

/** A JSON text has one member name twice in an object, so readers could disagree on its value. */
export class AgentWorkReceiptDuplicateMemberError extends SyntaxError {
  override readonly name = "AgentWorkReceiptDuplicateMemberError";
  /** The name, unescaped. */
  readonly member: string;
  /** The JSON pointer to the member. */
  readonly path: string;

  constructor(parentPointer: string, member: string) {
    const path = parentPointer + pointer([member]);
    super(`Duplicate member at ${path}; keep only one.`);
    this.member = member;
    this.path = path;
  }
}

/** One line for each issue, `PATH [CODE] MESSAGE`, sorted and without repeats. */
export function formatAgentWorkReceiptIssues(issues: readonly Issue[]): string {
  return sorted(issues)
    .map(({ path, code, message }) => `${path || "/"} [${code}] ${message}`)
    .join("\n");
}

function sorted(issues: readonly Issue[]): Issue[] {
  const all = [...issues].sort(compare);
  return all.filter((issue, index) => index === 0 || compare(all[index - 1] as Issue, issue) !== 0);
}

function compare(left: Issue, right: Issue): number {
  for (const name of ["path", "code", "message"] as const) {
    if (left[name] !== right[name]) return left[name] < right[name] ? -1 : 1;
  }
  return 0;
}

/** @internal The RFC 6901 pointer with these steps. */
export function pointer(steps: readonly (string | number)[]): string {
  return steps.map((step) => `/${`${step}`.replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}

/** @internal The WebAssembly calls this to make what it throws. */
export function nativeError(message: string, issues?: string): Error {
  if (issues === undefined) return new TypeError(message);
  const list = JSON.parse(issues) as IssueList;
  return new AgentWorkReceiptValidationError(list.issues, list);
}
