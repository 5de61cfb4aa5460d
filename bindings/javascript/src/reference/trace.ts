// Trace commitments.

import { encode } from "../bytes.js";
import { native } from "../load.js";
import type { AgentWorkTraceCommitment } from "../receipt.js";
import { Serializer } from "../serialize.js";
import { AGENT_WORK_TRACE_COMMITMENT_CONSTRUCTION as CONSTRUCTION } from "./constants.js";

/** The Merkle root over any JSON values, in hex. It rejects an integer beyond 2^53. */
export async function computeAgentWorkTraceCommitmentRoot(
  spans: readonly unknown[],
): Promise<string> {
  return root(spans, false);
}

/** An item for `lineage.trace_commitments`. */
export async function createAgentWorkTraceCommitment(
  traceId: string,
  spans: readonly unknown[],
  extra: Pick<AgentWorkTraceCommitment, "trace_ref" | "committed_at"> = {},
): Promise<AgentWorkTraceCommitment> {
  return {
    trace_id: traceId,
    algorithm: "sha256",
    construction: CONSTRUCTION,
    root: root(spans, false),
    leaf_count: spans.length,
    ...extra,
  };
}

/** Whether these are the spans that were committed to, in any order. */
export async function verifyAgentWorkTraceCommitment(
  commitment: AgentWorkTraceCommitment,
  spans: readonly unknown[],
): Promise<boolean> {
  const { algorithm, construction = CONSTRUCTION, leaf_count = spans.length } = commitment;
  if (algorithm !== "sha256" || construction !== CONSTRUCTION) return false;
  return leaf_count === spans.length && commitment.root === root(spans, true);
}

function root(spans: readonly unknown[], rounding: boolean): string {
  return native().traceRoot(encode(new Serializer().whole(spans)), rounding);
}
