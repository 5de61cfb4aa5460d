# Written by `cargo xtask sync` from the schemas. Do not edit it.
"""The types of a receipt, in any version. They are hints, and validate nothing."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias, TypedDict

JsonObject: TypeAlias = dict[str, Any]


class _Receipt(TypedDict):
    schema_version: Literal["agent-work-receipt/v0.1", "agent-work-receipt/v0.2", "agent-work-receipt/v0.3"]
    receipt_id: str
    intent: Intent
    actor: Actor
    authority: Authority
    actions: list[Action]
    artifacts: list[Artifact]
    evidence: list[Evidence]
    outcome: Outcome
    verification: Verification
    cost: Cost
    lineage: Lineage
    human_interventions: list[HumanIntervention]
    timestamps: Timestamps


class Receipt(_Receipt, total=False):
    """One piece of agent work: what was asked, allowed, done, checked and spent."""

    integrity: Integrity
    extensions: JsonObject
    """Runtime-specific data, each under its own namespace."""
    provenance: list[ProvenanceEntry]
    trajectory: list[TrajectoryStep]


class _Actor(TypedDict):
    type: Literal["agent", "service", "human", "team", "system", "other"]
    id: str


class Actor(_Actor, total=False):
    """Someone or something that acts. Two actors are the same when type and id are."""

    display_name: str
    runtime: Runtime
    model: Model
    external_refs: list[ExternalReference]
    metadata: JsonObject


class _ExternalReference(TypedDict):
    system: str
    type: str
    id: str


class ExternalReference(_ExternalReference, total=False):
    """Names a thing in another system, without needing that system."""

    uri: str
    version: str
    digest: Digest
    metadata: JsonObject


class _Digest(TypedDict):
    algorithm: str
    value: str


class Digest(_Digest, total=False):
    """A digest of something outside the receipt. Validation does not check it."""

    encoding: Literal["hex", "base64", "base64url"]


class _Runtime(TypedDict):
    name: str


class Runtime(_Runtime, total=False):
    """The program in which an actor ran."""

    version: str


class _Model(TypedDict):
    provider: str
    name: str


class Model(_Model, total=False):
    """The model behind an actor."""

    version: str
    family: str


class _Intent(TypedDict):
    summary: str


class Intent(_Intent, total=False):
    """What was asked."""

    objective: str
    acceptance_criteria: list[str]
    constraints: list[str]
    request_ref: ExternalReference
    metadata: JsonObject
    criteria: list[Criterion]
    expected_outcomes: list[ExpectedOutcome]
    consequential: bool
    """When false, the actor may check its own work."""


class _Criterion(TypedDict):
    id: str
    text: str


class Criterion(_Criterion, total=False):
    """One condition of success, which results and checks cite by id."""

    kind: str
    required: bool
    """True unless stated."""
    source: Literal["requested", "inferred", "policy", "agent_proposed"]


class _ExpectedOutcome(TypedDict):
    id: str
    description: str


class ExpectedOutcome(_ExpectedOutcome, total=False):
    """A range in which a result was expected to fall."""

    metric: str
    unit: str
    min: float
    max: float
    target: float


class _Authority(TypedDict):
    mode: Literal["explicit", "delegated", "inherited", "policy", "none", "unknown"]
    status: Literal["granted", "restricted", "denied", "expired", "unknown"]
    scope: AuthorityScope


class Authority(_Authority, total=False):
    """What the actor was allowed to do, and by whom."""

    delegated_by: Actor
    authorization_ref: ExternalReference
    approvals: list[Approval]
    constraints: list[str]
    valid_from: str
    valid_until: str
    metadata: JsonObject


class _AuthorityScope(TypedDict):
    actions: list[str]
    resources: list[ExternalReference]


class AuthorityScope(_AuthorityScope, total=False):
    """The reach of an authority."""

    systems: list[str]
    spend_limit: MoneyLimit


class MoneyLimit(TypedDict):
    """An amount in one currency."""

    currency: str
    amount: float


class _Approval(TypedDict):
    status: Literal["requested", "granted", "denied", "revoked", "expired"]
    approver: Actor
    occurred_at: str


class Approval(_Approval, total=False):
    """One approver's decision."""

    scope: str
    ref: ExternalReference


class _Action(TypedDict):
    id: str
    type: str
    summary: str
    status: Literal["planned", "running", "completed", "failed", "skipped", "blocked"]


class Action(_Action, total=False):
    """One thing that the actor did or meant to do."""

    system: str
    tool_ref: ExternalReference
    target_refs: list[ExternalReference]
    input_refs: list[ExternalReference]
    output_refs: list[ExternalReference]
    started_at: str
    completed_at: str
    """Needed once the action is neither planned nor running."""
    error: str
    metadata: JsonObject
    coverage: Coverage


Coverage: TypeAlias = Literal["enforced", "observed_only", "outside_coverage"]


class _Artifact(TypedDict):
    id: str
    kind: str
    name: str
    ref: ExternalReference


class Artifact(_Artifact, total=False):
    """Something that the work used or made."""

    role: Literal["input", "intermediate", "output", "log", "report", "other"]
    media_type: str
    digest: Digest
    size_bytes: int
    created_at: str
    metadata: JsonObject


class _Evidence(TypedDict):
    id: str
    kind: str
    summary: str
    observed_at: str


class Evidence(_Evidence, total=False):
    """An observation that other records cite by id."""

    ref: ExternalReference
    digest: Digest
    excerpt: str
    supports: list[str]
    metadata: JsonObject


class _HumanIntervention(TypedDict):
    id: str
    kind: Literal["approval", "correction", "input", "execution", "escalation", "override", "review", "other"]
    actor: Actor
    summary: str
    occurred_at: str


class HumanIntervention(_HumanIntervention, total=False):
    """A point at which a person stepped in."""

    duration_minutes: float
    evidence_ids: list[str]
    refs: list[ExternalReference]
    metadata: JsonObject


class _TrajectoryStep(TypedDict):
    id: str
    kind: Literal["change_of_course", "retry", "escalation", "handoff", "compaction", "pause", "resume"]
    summary: str


class TrajectoryStep(_TrajectoryStep, total=False):
    """A turn that the work took."""

    trigger: Literal["error", "denial", "human", "self", "policy", "timeout", "other"]
    occurred_at: str
    action_ids: list[str]
    evidence_ids: list[str]
    confidence: float


class _Cost(TypedDict):
    currency: str
    total: float


class Cost(_Cost, total=False):
    """What the work spent. Validation does not add it up."""

    components: list[CostComponent]
    usage: list[Usage]
    human_minutes: float
    estimated: bool
    metadata: JsonObject


class _CostComponent(TypedDict):
    category: str
    amount: float


class CostComponent(_CostComponent, total=False):
    """One part of the total."""

    description: str


class _Usage(TypedDict):
    name: str
    quantity: float
    unit: str


class Usage(_Usage, total=False):
    """A metered quantity, such as tokens."""

    cost: float


class _Timestamps(TypedDict):
    started_at: str
    completed_at: str
    issued_at: str


class Timestamps(_Timestamps, total=False):
    """When the work ran, and when the receipt was written."""

    observed_at: str
    duration_ms: int


class _Outcome(TypedDict):
    status: Literal["succeeded", "partially_succeeded", "failed", "blocked", "cancelled", "unknown"]
    summary: str


class Outcome(_Outcome, total=False):
    """How the work ended."""

    observed_effects: list[str]
    metrics: list[OutcomeMetric]
    acceptance: Acceptance
    metadata: JsonObject
    criteria_results: list[CriterionResult]
    expected_results: list[ExpectedResult]
    claim_level: ClaimLevel
    effects: list[Effect]


ClaimLevel: TypeAlias = Literal["asserted", "executed", "observed", "checked", "accepted", "outcome_observed"]


class _OutcomeMetric(TypedDict):
    name: str
    value: float
    unit: str


class OutcomeMetric(_OutcomeMetric, total=False):
    """A measured result."""

    baseline: float
    target: float
    observed_at: str
    evidence_ids: list[str]


class _Acceptance(TypedDict):
    status: Literal["pending", "accepted", "rejected", "changes_requested"]


class Acceptance(_Acceptance, total=False):
    """Whether someone took the work as done."""

    actor: Actor
    occurred_at: str
    evidence_ids: list[str]
    notes: str


class _CriterionResult(TypedDict):
    criterion_id: str
    status: Literal["met", "unmet", "unknown", "waived"]
    evidence_ids: list[str]


class CriterionResult(_CriterionResult, total=False):
    """Whether one criterion was met."""

    confidence: float
    decided_by: Actor
    notes: str


class _ExpectedResult(TypedDict):
    expected_id: str
    status: Literal["within", "outside", "unknown"]
    evidence_ids: list[str]


class ExpectedResult(_ExpectedResult, total=False):
    """How one expected outcome turned out."""

    observed: float | str
    confidence: float


class _Effect(TypedDict):
    id: str
    summary: str
    coverage: Coverage
    evidence_ids: list[str]


class Effect(_Effect, total=False):
    """A change that the work made in the world."""

    target_ref: ExternalReference
    action_ids: list[str]
    observed_at: str


class _Verification(TypedDict):
    status: Literal["unverified", "passed", "failed", "partial", "inconclusive"]
    method: str
    checks: list[VerificationCheck]
    evidence_ids: list[str]


class Verification(_Verification, total=False):
    """How the work was checked."""

    verifier: Actor
    verified_at: str
    notes: str
    metadata: JsonObject


class _VerificationCheck(TypedDict):
    id: str
    name: str
    status: Literal["passed", "failed", "skipped", "inconclusive"]
    evidence_ids: list[str]


class VerificationCheck(_VerificationCheck, total=False):
    """One test of the work."""

    method: str
    details: str
    criterion_ids: list[str]
    verifier: CheckVerifier


class _CheckVerifier(TypedDict):
    actor: Actor
    evidence_source: Literal["system_of_record", "independent_execution", "actor_supplied", "human_judgment", "other"]


class CheckVerifier(_CheckVerifier, total=False):
    """Who ran one check, and where its evidence came from."""

    model_family: str


class _Lineage(TypedDict):
    parent_receipt_refs: list[ExternalReference]
    references: list[LineageEdge]


class Lineage(_Lineage, total=False):
    """Where the work came from, and what it is tied to."""

    run_ref: ExternalReference
    trace_id: str
    span_id: str
    metadata: JsonObject
    workstream_ref: ExternalReference
    trace_commitments: list[TraceCommitment]


class _LineageEdge(TypedDict):
    relationship: str
    ref: ExternalReference


class LineageEdge(_LineageEdge, total=False):
    """A named tie to something else."""

    confidence: float


class _TraceCommitment(TypedDict):
    trace_id: str
    algorithm: Literal["sha256"]
    root: str
    """64 lower-case hex digits"""


class TraceCommitment(_TraceCommitment, total=False):
    """The Merkle root of a trace's spans."""

    construction: Literal["awr-trace-merkle/v1"]
    leaf_count: int
    trace_ref: ExternalReference
    committed_at: str


class _ProvenanceEntry(TypedDict):
    path: str
    basis: Literal["observed", "declared", "inferred", "human"]


class ProvenanceEntry(_ProvenanceEntry, total=False):
    """How the producer came by one value of the receipt."""

    confidence: float
    method: str
    by: Actor
    at: str


class _Integrity(TypedDict):
    content_hash: ContentDigest


class Integrity(_Integrity, total=False):
    """The content hash and its signatures. The hash leaves this member out."""

    signatures: list[Signature]


class _ContentDigest(TypedDict):
    algorithm: Literal["sha-256", "sha256"]
    value: str
    """a SHA-256 digest in the stated encoding: 64 hex digits (the default), padded base64 or unpadded base64url"""


class ContentDigest(_ContentDigest, total=False):
    """SHA-256 of the RFC 8785 form of the receipt without integrity."""

    encoding: Literal["hex", "base64", "base64url"]


class _Signature(TypedDict):
    algorithm: Literal["ed25519"]
    encoding: Literal["base64url"]
    value: str
    """64 bytes as 86 base64url characters, unpadded"""
    key_id: str


class Signature(_Signature, total=False):
    """An Ed25519 signature over the declared hash and this record's other members."""

    signer: Actor
    signed_at: str
    attests: Literal["ingested", "observed"]
