// Claim levels.

import { bytesOf } from "../bytes.js";
import { native } from "../load.js";
import type {
  AgentWorkActor,
  AgentWorkClaimLevel,
  AgentWorkReceipt,
  AgentWorkVerificationCheck,
} from "../receipt.js";
import type { AgentWorkReceiptValidationIssue, IssueList } from "../results.js";
import { AGENT_WORK_RECEIPT_CLAIM_LEVELS as LEVELS } from "./constants.js";

/** The highest level that the receipt's own records support, whatever it claims. */
export function highestSupportedAgentWorkClaimLevel(receipt: AgentWorkReceipt): AgentWorkClaimLevel {
  return native().highestClaimLevel(bytesOf({ ...checked(receipt) })) as AgentWorkClaimLevel;
}

/** All that the receipt lacks for the level `claimed`, lowest level first. */
export function agentWorkClaimLevelIssues(
  receipt: AgentWorkReceipt,
  claimed: AgentWorkClaimLevel,
): AgentWorkReceiptValidationIssue[] {
  const json = native().claimLevelIssues(bytesOf({ ...checked(receipt) }), String(claimed));
  return [...(JSON.parse(json) as IssueList).issues];
}

/** The rank of `left` less that of `right`. */
export function compareAgentWorkClaimLevels(
  left: AgentWorkClaimLevel,
  right: AgentWorkClaimLevel,
): number {
  return LEVELS.indexOf(left) - LEVELS.indexOf(right);
}

/** Work is consequential unless its intent says that it is not. */
export function isAgentWorkConsequential(receipt: AgentWorkReceipt): boolean {
  return receipt.intent.consequential !== false;
}

/** Two actors are the same when their `type` and `id` are. */
export function isSameAgentWorkIdentity(
  left: Pick<AgentWorkActor, "type" | "id">,
  right: Pick<AgentWorkActor, "type" | "id">,
): boolean {
  return left.type === right.type && left.id === right.id;
}

/** The check's own verifier, or else the receipt's. */
export function effectiveAgentWorkCheckVerifier(
  receipt: AgentWorkReceipt,
  check: AgentWorkVerificationCheck,
): AgentWorkActor | undefined {
  return check.verifier?.actor ?? receipt.verification.verifier;
}

function checked(receipt: AgentWorkReceipt): AgentWorkReceipt {
  if (!Array.isArray(receipt?.actions)) throw new TypeError("This is no receipt: it has no actions.");
  return receipt;
}
