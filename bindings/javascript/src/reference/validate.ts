// Validation and parsing.

import { bytesOf } from "../bytes.js";
import { AgentWorkReceiptDuplicateMemberError, AgentWorkReceiptValidationError } from "../errors.js";
import { native } from "../load.js";
import { checkString } from "../options.js";
import type { AgentWorkReceipt } from "../receipt.js";
import type { IssueList } from "../results.js";
import { issuesOf } from "./lenient.js";

export type AgentWorkReceiptValidationResult =
  | { readonly ok: true; readonly receipt: AgentWorkReceipt }
  | ({ readonly ok: false } & IssueList);

interface TextFault {
  error: string;
  path?: string;
  member?: string;
}

/** Whether `value` is a well-formed receipt. That says nothing of its hash or its signatures. */
export function validateAgentWorkReceipt(value: unknown): AgentWorkReceiptValidationResult {
  const list = issuesOf(value, native().validate);
  return list ? { ok: false, ...list } : { ok: true, receipt: value as AgentWorkReceipt };
}

/**
 * `value` itself, if it is a well-formed receipt.
 *
 * @throws {AgentWorkReceiptValidationError}
 */
export function parseAgentWorkReceipt(value: unknown): AgentWorkReceipt {
  const result = validateAgentWorkReceipt(value);
  if (!result.ok) throw new AgentWorkReceiptValidationError(result.issues, result);
  return result.receipt;
}

/**
 * The well-formed receipt in a JSON text.
 *
 * @throws {AgentWorkReceiptDuplicateMemberError | SyntaxError | AgentWorkReceiptValidationError}
 */
export function parseAgentWorkReceiptJson(source: string): AgentWorkReceipt {
  const found = native().validate(bytesOf(checkString(source, "The source")));
  if (found === undefined) return JSON.parse(source.replace(/^\uFEFF/, "")) as AgentWorkReceipt;
  const fault = JSON.parse(found) as IssueList | TextFault;
  throw "error" in fault
    ? syntaxError(fault)
    : new AgentWorkReceiptValidationError(fault.issues, fault);
}

/**
 * Refuses a JSON text in which an object has one name twice, which `JSON.parse` would let pass.
 *
 * @throws {AgentWorkReceiptDuplicateMemberError | SyntaxError}
 */
export function assertAgentWorkReceiptJsonHasUniqueMembers(source: string): void {
  const found = native().textFault(bytesOf(checkString(source, "The source").trim()));
  if (found !== undefined) throw syntaxError(JSON.parse(found) as TextFault);
}

function syntaxError({ error, path = "", member }: TextFault): SyntaxError {
  if (member === undefined) return new SyntaxError(error);
  return new AgentWorkReceiptDuplicateMemberError(path.slice(0, path.lastIndexOf("/")), member);
}
