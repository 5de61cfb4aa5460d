// What verifying answers.

import type {
  AgentWorkClaimLevel,
  AgentWorkContentDigest,
  AgentWorkDigest,
  AgentWorkReceipt,
  AgentWorkSignature,
} from "./receipt.js";

export type AgentWorkReceiptSchemaVersion = AgentWorkReceipt["schema_version"];
export type AgentWorkSignatureAttestation = NonNullable<AgentWorkSignature["attests"]>;

/** One thing that is wrong. */
export interface AgentWorkReceiptValidationIssue {
  /** A JSON pointer, empty for the root. */
  readonly path: string;
  /** Such as `schema.required` or `semantic.time_order`. */
  readonly code: string;
  /** What is wrong, then how to fix it. */
  readonly message: string;
}

export interface IssueList {
  /** The first 100, sorted. */
  readonly issues: readonly AgentWorkReceiptValidationIssue[];
  readonly issue_count: number;
  readonly issues_truncated: boolean;
}

/** Whether the content has the declared hash. */
export type AgentWorkContentHashState =
  | "not_present" | "unsupported" | "malformed" | "verified" | "mismatch";

/** Whether a key signed the declared hash. */
export type AgentWorkCryptographicState =
  | "unsupported" | "malformed" | "not_checked" | "error" | "verified" | "invalid";

/** Whether the signer is to be believed. */
export type AgentWorkTrustState = "not_evaluated" | "trusted" | "untrusted" | "unknown" | "error";

export interface AgentWorkContentHashReport {
  readonly state: AgentWorkContentHashState;
  readonly computed: AgentWorkContentDigest;
  readonly declared?: AgentWorkDigest;
}

export interface AgentWorkSignatureIntegrityReport {
  readonly index: number;
  readonly profile: "agent-work-receipt-signature/v0.1";
  readonly algorithm: string;
  readonly encoding: string;
  readonly key_id?: string;
  readonly attests?: AgentWorkSignatureAttestation;
  readonly cryptographic_state: AgentWorkCryptographicState;
  readonly trust_state: AgentWorkTrustState;
}

/**
 * Content, signatures and trust, as three answers. A signature covers the declared hash, so an
 * edited receipt has a `verified` signature beside a content `mismatch`.
 */
export interface AgentWorkReceiptIntegrityReport {
  readonly report_version: "agent-work-receipt-integrity-report/v0.1";
  readonly canonicalization: "RFC 8785";
  readonly hash_scope: "receipt_without_integrity";
  readonly content_hash: AgentWorkContentHashReport;
  readonly signatures: readonly AgentWorkSignatureIntegrityReport[];
}

/** What the answers come to. The first three are failures; only `trusted` rests on a policy. */
export type Verdict =
  | "invalid" | "altered" | "bad_signature" | "unhashed" | "unsigned"
  | "untrusted" | "unchecked" | "custody_only" | "signed" | "trusted";

export interface ValidReceipt {
  readonly ok: true;
  readonly schema_version: AgentWorkReceiptSchemaVersion;
  readonly claim_level?: AgentWorkClaimLevel;
  readonly highest_supported_claim_level: AgentWorkClaimLevel;
}

export interface TraceCheck {
  readonly trace_id: string;
  readonly state: "verified" | "mismatch" | "no_spans" | "empty" | "not_checked";
  readonly leaf_count?: number;
  readonly span_count?: number;
}

/** Whether a proof shows that the pinned log holds the receipt. `verdict` ignores this. */
export type LogCheck =
  | {
      readonly state: "verified";
      readonly origin: string;
      /** The receipt's entry, among the `size` that the checkpoint covers. */
      readonly index: number;
      readonly size: number;
      /** When the ledger says that it took the receipt, in Unix milliseconds. */
      readonly imported_at: number;
      /** Those of the policy's witnesses, with their times in Unix seconds. */
      readonly cosignatures: readonly { readonly witness: string; readonly time: number }[];
    }
  | {
      readonly state: "not_checked" | "no_proof" | "other_log" | "not_witnessed" | "invalid";
      readonly reason: string;
    };

/** What `awr-verify --json` prints, without `file`. */
export interface VerifyResult {
  readonly verdict: Verdict;
  /** `ok` only says that the receipt is well formed. It may still be altered or forged. */
  readonly validation: ValidReceipt | ({ readonly ok: false } & IssueList);
  /** 0 if nothing failed, 1 invalid, 2 a hash, signature, trace or proof fails, 3 unproven. */
  readonly exit_code: 0 | 1 | 2 | 3;
  readonly integrity?: AgentWorkReceiptIntegrityReport;
  /** The ids for which no key was given. */
  readonly unresolved_key_ids?: readonly string[];
  /** The signatures that the policy does not accept. */
  readonly distrusted?: readonly { readonly key_id: string; readonly reason: string }[];
  /** Why the input is not JSON. */
  readonly error?: string;
  readonly review?: { readonly ok: boolean } & IssueList;
  readonly trace_commitments?: readonly TraceCheck[];
  /** There only if the verifier has a `log`. */
  readonly log?: LogCheck;
  /** Where it starts in JSON Lines, from 1. */
  readonly line?: number;
  /** Where it is in an array, from 0. */
  readonly index?: number;
}
