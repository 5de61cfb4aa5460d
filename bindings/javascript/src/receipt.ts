// Written by `cargo xtask sync` from the schemas. Do not edit it.

export type JsonPrimitive = string | number | boolean | null;
export type JsonValue = JsonPrimitive | JsonObject | readonly JsonValue[];
export interface JsonObject {
  readonly [name: string]: JsonValue;
}

/** One piece of agent work: what was asked, allowed, done, checked and spent. */
export interface AgentWorkReceipt {
  readonly schema_version: "agent-work-receipt/v0.1" | "agent-work-receipt/v0.2" | "agent-work-receipt/v0.3";
  readonly receipt_id: string;
  readonly intent: AgentWorkIntent;
  readonly actor: AgentWorkActor;
  readonly authority: AgentWorkAuthority;
  readonly actions: ReadonlyArray<AgentWorkAction>;
  readonly artifacts: ReadonlyArray<AgentWorkArtifact>;
  readonly evidence: ReadonlyArray<AgentWorkEvidence>;
  readonly outcome: AgentWorkOutcome;
  readonly verification: AgentWorkVerification;
  readonly cost: AgentWorkCost;
  readonly lineage: AgentWorkLineage;
  readonly human_interventions: ReadonlyArray<AgentWorkHumanIntervention>;
  readonly timestamps: AgentWorkTimestamps;
  readonly integrity?: AgentWorkIntegrity;
  /** Runtime-specific data, each under its own namespace. */
  readonly extensions?: JsonObject;
  readonly provenance?: ReadonlyArray<AgentWorkProvenanceEntry>;
  readonly trajectory?: ReadonlyArray<AgentWorkTrajectoryStep>;
}

/** Someone or something that acts. Two actors are the same when type and id are. */
export interface AgentWorkActor {
  readonly type: "agent" | "service" | "human" | "team" | "system" | "other";
  readonly id: string;
  readonly display_name?: string;
  readonly runtime?: AgentWorkRuntime;
  readonly model?: AgentWorkModel;
  readonly external_refs?: ReadonlyArray<AgentWorkExternalReference>;
  readonly metadata?: JsonObject;
}

/** Names a thing in another system, without needing that system. */
export interface AgentWorkExternalReference {
  readonly system: string;
  readonly type: string;
  readonly id: string;
  readonly uri?: string;
  readonly version?: string;
  readonly digest?: AgentWorkDigest;
  readonly metadata?: JsonObject;
}

/** A digest of something outside the receipt. Validation does not check it. */
export interface AgentWorkDigest {
  readonly algorithm: string;
  readonly value: string;
  readonly encoding?: "hex" | "base64" | "base64url";
}

/** The program in which an actor ran. */
export interface AgentWorkRuntime {
  readonly name: string;
  readonly version?: string;
}

/** The model behind an actor. */
export interface AgentWorkModel {
  readonly provider: string;
  readonly name: string;
  readonly version?: string;
  readonly family?: string;
}

/** What was asked. */
export interface AgentWorkIntent {
  readonly summary: string;
  readonly objective?: string;
  readonly acceptance_criteria?: ReadonlyArray<string>;
  readonly constraints?: ReadonlyArray<string>;
  readonly request_ref?: AgentWorkExternalReference;
  readonly metadata?: JsonObject;
  readonly criteria?: ReadonlyArray<AgentWorkCriterion>;
  readonly expected_outcomes?: ReadonlyArray<AgentWorkExpectedOutcome>;
  /** When false, the actor may check its own work. */
  readonly consequential?: boolean;
}

/** One condition of success, which results and checks cite by id. */
export interface AgentWorkCriterion {
  readonly id: string;
  readonly text: string;
  readonly kind?: string;
  /** True unless stated. */
  readonly required?: boolean;
  readonly source?: "requested" | "inferred" | "policy" | "agent_proposed";
}

/** A range in which a result was expected to fall. */
export interface AgentWorkExpectedOutcome {
  readonly id: string;
  readonly description: string;
  readonly metric?: string;
  readonly unit?: string;
  readonly min?: number;
  readonly max?: number;
  readonly target?: number;
}

/** What the actor was allowed to do, and by whom. */
export interface AgentWorkAuthority {
  readonly mode: "explicit" | "delegated" | "inherited" | "policy" | "none" | "unknown";
  readonly status: "granted" | "restricted" | "denied" | "expired" | "unknown";
  readonly scope: AgentWorkAuthorityScope;
  readonly delegated_by?: AgentWorkActor;
  readonly authorization_ref?: AgentWorkExternalReference;
  readonly approvals?: ReadonlyArray<AgentWorkApproval>;
  readonly constraints?: ReadonlyArray<string>;
  readonly valid_from?: string;
  readonly valid_until?: string;
  readonly metadata?: JsonObject;
}

/** The reach of an authority. */
export interface AgentWorkAuthorityScope {
  readonly actions: ReadonlyArray<string>;
  readonly resources: ReadonlyArray<AgentWorkExternalReference>;
  readonly systems?: ReadonlyArray<string>;
  readonly spend_limit?: AgentWorkMoneyLimit;
}

/** An amount in one currency. */
export interface AgentWorkMoneyLimit {
  readonly currency: string;
  readonly amount: number;
}

/** One approver's decision. */
export interface AgentWorkApproval {
  readonly status: "requested" | "granted" | "denied" | "revoked" | "expired";
  readonly approver: AgentWorkActor;
  readonly scope?: string;
  readonly occurred_at: string;
  readonly ref?: AgentWorkExternalReference;
}

/** One thing that the actor did or meant to do. */
export interface AgentWorkAction {
  readonly id: string;
  readonly type: string;
  readonly summary: string;
  readonly status: "planned" | "running" | "completed" | "failed" | "skipped" | "blocked";
  readonly system?: string;
  readonly tool_ref?: AgentWorkExternalReference;
  readonly target_refs?: ReadonlyArray<AgentWorkExternalReference>;
  readonly input_refs?: ReadonlyArray<AgentWorkExternalReference>;
  readonly output_refs?: ReadonlyArray<AgentWorkExternalReference>;
  readonly started_at?: string;
  /** Needed once the action is neither planned nor running. */
  readonly completed_at?: string;
  readonly error?: string;
  readonly metadata?: JsonObject;
  readonly coverage?: AgentWorkCoverage;
}

/** Who recorded it: a control that could have blocked it, another system, or only the actor. */
export type AgentWorkCoverage = "enforced" | "observed_only" | "outside_coverage";

/** Something that the work used or made. */
export interface AgentWorkArtifact {
  readonly id: string;
  readonly kind: string;
  readonly name: string;
  readonly ref: AgentWorkExternalReference;
  readonly role?: "input" | "intermediate" | "output" | "log" | "report" | "other";
  readonly media_type?: string;
  readonly digest?: AgentWorkDigest;
  readonly size_bytes?: number;
  readonly created_at?: string;
  readonly metadata?: JsonObject;
}

/** An observation that other records cite by id. */
export interface AgentWorkEvidence {
  readonly id: string;
  readonly kind: string;
  readonly summary: string;
  readonly ref?: AgentWorkExternalReference;
  readonly digest?: AgentWorkDigest;
  readonly observed_at: string;
  readonly excerpt?: string;
  readonly supports?: ReadonlyArray<string>;
  readonly metadata?: JsonObject;
}

/** A point at which a person stepped in. */
export interface AgentWorkHumanIntervention {
  readonly id: string;
  readonly kind: "approval" | "correction" | "input" | "execution" | "escalation" | "override" | "review" | "other";
  readonly actor: AgentWorkActor;
  readonly summary: string;
  readonly occurred_at: string;
  readonly duration_minutes?: number;
  readonly evidence_ids?: ReadonlyArray<string>;
  readonly refs?: ReadonlyArray<AgentWorkExternalReference>;
  readonly metadata?: JsonObject;
}

/** A turn that the work took. */
export interface AgentWorkTrajectoryStep {
  readonly id: string;
  readonly kind: "change_of_course" | "retry" | "escalation" | "handoff" | "compaction" | "pause" | "resume";
  readonly summary: string;
  readonly trigger?: "error" | "denial" | "human" | "self" | "policy" | "timeout" | "other";
  readonly occurred_at?: string;
  readonly action_ids?: ReadonlyArray<string>;
  readonly evidence_ids?: ReadonlyArray<string>;
  readonly confidence?: number;
}

/** What the work spent. Validation does not add it up. */
export interface AgentWorkCost {
  readonly currency: string;
  readonly total: number;
  readonly components?: ReadonlyArray<AgentWorkCostComponent>;
  readonly usage?: ReadonlyArray<AgentWorkUsage>;
  readonly human_minutes?: number;
  readonly estimated?: boolean;
  readonly metadata?: JsonObject;
}

/** One part of the total. */
export interface AgentWorkCostComponent {
  readonly category: string;
  readonly amount: number;
  readonly description?: string;
}

/** A metered quantity, such as tokens. */
export interface AgentWorkUsage {
  readonly name: string;
  readonly quantity: number;
  readonly unit: string;
  readonly cost?: number;
}

/** When the work ran, and when the receipt was written. */
export interface AgentWorkTimestamps {
  readonly started_at: string;
  readonly completed_at: string;
  readonly issued_at: string;
  readonly observed_at?: string;
  readonly duration_ms?: number;
}

/** How the work ended. */
export interface AgentWorkOutcome {
  readonly status: "succeeded" | "partially_succeeded" | "failed" | "blocked" | "cancelled" | "unknown";
  readonly summary: string;
  readonly observed_effects?: ReadonlyArray<string>;
  readonly metrics?: ReadonlyArray<AgentWorkOutcomeMetric>;
  readonly acceptance?: AgentWorkAcceptance;
  readonly metadata?: JsonObject;
  readonly criteria_results?: ReadonlyArray<AgentWorkCriterionResult>;
  readonly expected_results?: ReadonlyArray<AgentWorkExpectedResult>;
  readonly claim_level?: AgentWorkClaimLevel;
  readonly effects?: ReadonlyArray<AgentWorkEffect>;
}

/** How far the claim goes. Each level needs the support of all before it. */
export type AgentWorkClaimLevel = "asserted" | "executed" | "observed" | "checked" | "accepted" | "outcome_observed";

/** A measured result. */
export interface AgentWorkOutcomeMetric {
  readonly name: string;
  readonly value: number;
  readonly unit: string;
  readonly baseline?: number;
  readonly target?: number;
  readonly observed_at?: string;
  readonly evidence_ids?: ReadonlyArray<string>;
}

/** Whether someone took the work as done. */
export interface AgentWorkAcceptance {
  readonly status: "pending" | "accepted" | "rejected" | "changes_requested";
  readonly actor?: AgentWorkActor;
  readonly occurred_at?: string;
  readonly evidence_ids?: ReadonlyArray<string>;
  readonly notes?: string;
}

/** Whether one criterion was met. */
export interface AgentWorkCriterionResult {
  readonly criterion_id: string;
  readonly status: "met" | "unmet" | "unknown" | "waived";
  readonly evidence_ids: ReadonlyArray<string>;
  readonly confidence?: number;
  readonly decided_by?: AgentWorkActor;
  readonly notes?: string;
}

/** How one expected outcome turned out. */
export interface AgentWorkExpectedResult {
  readonly expected_id: string;
  readonly status: "within" | "outside" | "unknown";
  readonly observed?: number | string;
  readonly evidence_ids: ReadonlyArray<string>;
  readonly confidence?: number;
}

/** A change that the work made in the world. */
export interface AgentWorkEffect {
  readonly id: string;
  readonly summary: string;
  readonly coverage: AgentWorkCoverage;
  readonly target_ref?: AgentWorkExternalReference;
  readonly action_ids?: ReadonlyArray<string>;
  readonly evidence_ids: ReadonlyArray<string>;
  readonly observed_at?: string;
}

/** How the work was checked. */
export interface AgentWorkVerification {
  readonly status: "unverified" | "passed" | "failed" | "partial" | "inconclusive";
  readonly method: string;
  readonly verifier?: AgentWorkActor;
  readonly checks: ReadonlyArray<AgentWorkVerificationCheck>;
  readonly evidence_ids: ReadonlyArray<string>;
  readonly verified_at?: string;
  readonly notes?: string;
  readonly metadata?: JsonObject;
}

/** One test of the work. */
export interface AgentWorkVerificationCheck {
  readonly id: string;
  readonly name: string;
  readonly status: "passed" | "failed" | "skipped" | "inconclusive";
  readonly method?: string;
  readonly evidence_ids: ReadonlyArray<string>;
  readonly details?: string;
  readonly criterion_ids?: ReadonlyArray<string>;
  readonly verifier?: AgentWorkCheckVerifier;
}

/** Who ran one check, and where its evidence came from. */
export interface AgentWorkCheckVerifier {
  readonly actor: AgentWorkActor;
  readonly model_family?: string;
  readonly evidence_source: "system_of_record" | "independent_execution" | "actor_supplied" | "human_judgment" | "other";
}

/** Where the work came from, and what it is tied to. */
export interface AgentWorkLineage {
  readonly run_ref?: AgentWorkExternalReference;
  readonly parent_receipt_refs: ReadonlyArray<AgentWorkExternalReference>;
  readonly references: ReadonlyArray<AgentWorkLineageEdge>;
  readonly trace_id?: string;
  readonly span_id?: string;
  readonly metadata?: JsonObject;
  readonly workstream_ref?: AgentWorkExternalReference;
  readonly trace_commitments?: ReadonlyArray<AgentWorkTraceCommitment>;
}

/** A named tie to something else. */
export interface AgentWorkLineageEdge {
  readonly relationship: string;
  readonly ref: AgentWorkExternalReference;
  readonly confidence?: number;
}

/** The Merkle root of a trace's spans. */
export interface AgentWorkTraceCommitment {
  readonly trace_id: string;
  readonly algorithm: "sha256";
  /** 64 lower-case hex digits */
  readonly root: string;
  readonly construction?: "awr-trace-merkle/v1";
  readonly leaf_count?: number;
  readonly trace_ref?: AgentWorkExternalReference;
  readonly committed_at?: string;
}

/** How the producer came by one value of the receipt. */
export interface AgentWorkProvenanceEntry {
  readonly path: string;
  readonly basis: "observed" | "declared" | "inferred" | "human";
  readonly confidence?: number;
  readonly method?: string;
  readonly by?: AgentWorkActor;
  readonly at?: string;
}

/** The content hash and its signatures. The hash leaves this member out. */
export interface AgentWorkIntegrity {
  readonly content_hash: AgentWorkContentDigest;
  readonly signatures?: ReadonlyArray<AgentWorkSignature>;
}

/** SHA-256 of the RFC 8785 form of the receipt without integrity. */
export interface AgentWorkContentDigest {
  readonly algorithm: "sha-256" | "sha256";
  /** a SHA-256 digest in the stated encoding: 64 hex digits (the default), padded base64 or unpadded base64url */
  readonly value: string;
  readonly encoding?: "hex" | "base64" | "base64url";
}

/** An Ed25519 signature over the declared hash and this record's other members. */
export interface AgentWorkSignature {
  readonly algorithm: "ed25519";
  readonly encoding: "base64url";
  /** 64 bytes as 86 base64url characters, unpadded */
  readonly value: string;
  readonly key_id: string;
  readonly signer?: AgentWorkActor;
  readonly signed_at?: string;
  readonly attests?: "ingested" | "observed";
}

/** Ties a receipt's criteria to their sources, and its work to episodes. */
export interface OrgxReviewExtension {
  readonly version: "org.orgx.review/v1";
  readonly sources: ReadonlyArray<OrgxReviewSource>;
  readonly criteria: ReadonlyArray<OrgxReviewCriterion>;
  readonly episodes: ReadonlyArray<OrgxReviewEpisode>;
  readonly layers: OrgxReviewLayers;
  readonly inputs?: ReadonlyArray<OrgxReviewInput>;
  readonly conversation?: ReadonlyArray<OrgxReviewUtterance>;
  readonly readings?: ReadonlyArray<OrgxReviewReading>;
  readonly work?: string;
  readonly metadata?: JsonObject;
  readonly domain?: "code" | "design" | "content" | "ops" | "data" | "research" | "generic";
  readonly subject?: OrgxReviewSubject;
}

/** Something that a requirement was taken from. */
export interface OrgxReviewSource {
  readonly id: string;
  readonly type: OrgxReviewSourceType;
  readonly title: string;
  readonly where?: string;
  readonly href?: string;
  readonly note?: string;
  readonly digest?: string;
}

export type OrgxReviewSourceType = "chat" | "doc" | "spec" | "ticket" | "design" | "api" | "pr" | "artifact" | "skill" | "other";

/** The review of one of the receipt's criteria. */
export interface OrgxReviewCriterion {
  readonly criterion_id: string;
  readonly group?: string;
  readonly short?: string;
  readonly source_refs: ReadonlyArray<OrgxReviewSourceRef>;
  readonly source_check: "unchecked" | "confirmed" | "wrong";
  readonly source_note?: string;
  readonly lenses: OrgxReviewLenses;
  readonly episode_ids?: ReadonlyArray<string>;
}

/** The place in a source that a criterion rests on. */
export interface OrgxReviewSourceRef {
  readonly source_id: string;
  readonly at?: string;
  readonly quote?: string;
  readonly href?: string;
}

/** Four ways of looking at whether a criterion holds. */
export interface OrgxReviewLenses {
  readonly judged: OrgxReviewLens;
  readonly measured: OrgxReviewLens;
  readonly observed: OrgxReviewLens;
  readonly outcome: OrgxReviewLens;
}

/** What one way of looking found. */
export interface OrgxReviewLens {
  readonly status: "pass" | "partial" | "fail" | "none" | "na";
  readonly note?: string;
  readonly evidence_ids?: ReadonlyArray<string>;
  readonly href?: string;
}

/** One stretch of the work. */
export interface OrgxReviewEpisode {
  readonly id: string;
  readonly kind: "ask" | "steer" | "change" | "retry" | "experiment" | "check" | "commit";
  readonly at: string;
  readonly title: string;
  readonly why?: string;
  readonly criterion_ids?: ReadonlyArray<string>;
  readonly commit?: OrgxReviewCommitRef;
  readonly action_ids?: ReadonlyArray<string>;
  readonly evidence_ids?: ReadonlyArray<string>;
  readonly trajectory_id?: string;
  readonly thread?: string;
  readonly confidence?: number;
}

/** The commit that an episode made. */
export interface OrgxReviewCommitRef {
  /** 7 to 64 lower-case hex digits */
  readonly sha: string;
  readonly message?: string;
  readonly href?: string;
}

/** How much of each kind of material the review had. */
export interface OrgxReviewLayers {
  readonly inputs: OrgxReviewLayer;
  readonly sources: OrgxReviewLayer;
  readonly transcript: OrgxReviewLayer;
  readonly judged: OrgxReviewLayer;
  readonly measured: OrgxReviewLayer;
  readonly observed: OrgxReviewLayer;
  readonly outcome: OrgxReviewLayer;
}

/** How much of one kind of material there was. */
export interface OrgxReviewLayer {
  readonly status: OrgxReviewLayerStatus;
  readonly note: string;
  readonly how?: string;
}

export type OrgxReviewLayerStatus = "full" | "part" | "missing";

/** Something that was given to the actor. */
export interface OrgxReviewInput {
  readonly who: string;
  readonly type: OrgxReviewSourceType;
  readonly text: string;
  readonly at?: string;
  readonly quality?: OrgxReviewLayerStatus;
}

/** One turn of the conversation. */
export interface OrgxReviewUtterance {
  readonly who: "human" | "agent" | "system";
  readonly text: string;
  readonly at?: string;
  readonly episode_id?: string;
}

/** A headline figure. */
export interface OrgxReviewReading {
  readonly label: string;
  readonly value: string;
}

/** What is under review. */
export interface OrgxReviewSubject {
  readonly type: "pull_request" | "commit" | "design" | "document" | "brief" | "campaign" | "dataset" | "model" | "deployment" | "incident" | "ticket" | "artifact" | "other";
  readonly title: string;
  readonly href?: string;
  readonly system?: string;
  readonly id?: string;
}
