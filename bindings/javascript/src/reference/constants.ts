// The contract's names and limits.

export const AGENT_WORK_RECEIPT_SCHEMA_VERSION = "agent-work-receipt/v0.1";
export const AGENT_WORK_RECEIPT_SCHEMA_VERSION_V02 = "agent-work-receipt/v0.2";
export const AGENT_WORK_RECEIPT_SCHEMA_VERSION_V03 = "agent-work-receipt/v0.3";

// The ids of the published schemas. This package's schemas are its own, and have other ids.
export const AGENT_WORK_RECEIPT_SCHEMA_ID =
  "https://useorgx.com/schemas/agent-work-receipt/v0.1/schema.json";
export const AGENT_WORK_RECEIPT_SCHEMA_ID_V02 =
  "https://useorgx.com/schemas/agent-work-receipt/v0.2/schema.json";
export const AGENT_WORK_RECEIPT_SCHEMA_ID_V03 =
  "https://useorgx.com/schemas/agent-work-receipt/v0.3/schema.json";
export const ORGX_REVIEW_EXTENSION_SCHEMA_ID =
  "https://useorgx.com/schemas/agent-work-receipt/extensions/org.orgx.review/v1/schema.json";

export const AGENT_WORK_RECEIPT_MAX_INPUT_DEPTH = 64;
export const AGENT_WORK_RECEIPT_MAX_INPUT_NODES = 50_000;
export const AGENT_WORK_RECEIPT_MAX_VALIDATION_ISSUES = 100;

/** Lowest first. */
export const AGENT_WORK_RECEIPT_CLAIM_LEVELS = [
  "asserted", "executed", "observed", "checked", "accepted", "outcome_observed",
] as const;

export const AGENT_WORK_RECEIPT_INTEGRITY_REPORT_VERSION =
  "agent-work-receipt-integrity-report/v0.1";
export const AGENT_WORK_RECEIPT_SIGNATURE_PROFILE = "agent-work-receipt-signature/v0.1";
export const AGENT_WORK_RECEIPT_SIGNATURE_ALGORITHM = "ed25519";
export const AGENT_WORK_RECEIPT_SIGNATURE_ENCODING = "base64url";
export const AGENT_WORK_SIGNATURE_ATTESTATIONS = ["ingested", "observed"] as const;
export const AGENT_WORK_TRACE_COMMITMENT_CONSTRUCTION = "awr-trace-merkle/v1";

export const ORGX_REVIEW_EXTENSION_KEY = "org.orgx.review/v1";
export const ORGX_REVIEW_LENS_KEYS = ["judged", "measured", "observed", "outcome"] as const;
export const ORGX_REVIEW_LAYER_KEYS = [
  "inputs", "sources", "transcript", "judged", "measured", "observed", "outcome",
] as const;
