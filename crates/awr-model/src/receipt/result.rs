//! How the work ended.

use super::{Actor, Coverage, Json, Metadata, Reference, Time};
use crate::ClaimLevel;

words! {
    /// How the work ended.
    OutcomeStatus {
        Succeeded = "succeeded", PartiallySucceeded = "partially_succeeded", Failed = "failed",
        Blocked = "blocked", Cancelled = "cancelled", Unknown = "unknown",
    }

    /// Whether someone took the work as done.
    AcceptanceStatus {
        Pending = "pending", Accepted = "accepted", Rejected = "rejected",
        ChangesRequested = "changes_requested",
    }

    /// Whether a criterion was met.
    CriterionStatus { Met = "met", Unmet = "unmet", Unknown = "unknown", Waived = "waived" }

    /// Whether a result fell in its expected range.
    ExpectedStatus { Within = "within", Outside = "outside", Unknown = "unknown" }
}

records! {
    /// How the work ended.
    Outcome {
        /// In a word.
        status: OutcomeStatus,
        /// In a few.
        summary: String,
    } optional {
        /// What changed, in words.
        observed_effects: [String],
        /// What was measured.
        metrics: [Metric],
        /// Whether someone took it as done.
        acceptance: Acceptance,
        /// Anything else.
        metadata: Metadata,
        /// Whether each criterion was met. From v0.2.
        criteria_results: [CriterionResult],
        /// How each expected outcome turned out. From v0.2.
        expected_results: [ExpectedResult],
        /// How far the claim goes. The receipt must support it. From v0.3.
        claim_level: ClaimLevel,
        /// What changed, and who recorded it. From v0.3.
        effects: [Effect],
    }

    /// A measured result.
    Metric {
        /// What was measured.
        name: String,
        /// The measurement.
        value: f64,
        /// Its unit.
        unit: String,
    } optional {
        /// The value before the work.
        baseline: f64,
        /// The value aimed at.
        target: f64,
        /// When it was measured.
        observed_at: Time,
        /// The evidence for it.
        evidence_ids: [String],
    }

    /// Whether someone took the work as done.
    Acceptance {
        /// The decision.
        status: AcceptanceStatus,
    } optional {
        /// Who made it.
        actor: Actor,
        /// When.
        occurred_at: Time,
        /// The evidence for it.
        evidence_ids: [String],
        /// Their remarks.
        notes: String,
    }

    /// Whether one criterion was met.
    CriterionResult {
        /// The criterion.
        criterion_id: String,
        /// The verdict. `Met` and `Unmet` need evidence or `decided_by`.
        status: CriterionStatus,
    } lists {
        /// The evidence for it.
        evidence_ids: [String],
    } optional {
        /// From 0, a guess, to 1, certain.
        confidence: f64,
        /// Who decided.
        decided_by: Actor,
        /// Their remarks.
        notes: String,
    }

    /// How one expected outcome turned out.
    ExpectedResult {
        /// The expected outcome.
        expected_id: String,
        /// The verdict.
        status: ExpectedStatus,
    } lists {
        /// The evidence for it.
        evidence_ids: [String],
    } optional {
        /// What was observed: a number or a string.
        observed: Json,
        /// From 0, a guess, to 1, certain.
        confidence: f64,
    }

    /// A change that the work made in the world.
    Effect {
        /// Its id among the effects.
        id: String,
        /// What changed.
        summary: String,
        /// Who recorded it.
        coverage: Coverage,
    } lists {
        /// The evidence for it.
        evidence_ids: [String],
    } optional {
        /// The thing that changed.
        target_ref: Reference,
        /// The actions that caused it.
        action_ids: [String],
        /// When it was seen.
        observed_at: Time,
    }
}
