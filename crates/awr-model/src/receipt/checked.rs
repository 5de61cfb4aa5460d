//! How the work was checked.

use super::{Actor, Metadata, Time};

words! {
    /// What the checks came to.
    VerificationStatus {
        Unverified = "unverified", Passed = "passed", Failed = "failed", Partial = "partial",
        Inconclusive = "inconclusive",
    }

    /// How one check ended.
    CheckStatus {
        Passed = "passed", Failed = "failed", Skipped = "skipped", Inconclusive = "inconclusive",
    }

    /// Where a check's evidence came from.
    EvidenceSource {
        SystemOfRecord = "system_of_record", IndependentExecution = "independent_execution",
        ActorSupplied = "actor_supplied", HumanJudgment = "human_judgment", Other = "other",
    }
}

records! {
    /// How the work was checked, by the producer's account.
    Verification {
        /// What the checks came to. All but `Unverified` need a verifier, a time and checks.
        status: VerificationStatus,
        /// How it was done.
        method: String,
    } lists {
        /// The checks.
        checks: [Check],
        /// The evidence for the whole.
        evidence_ids: [String],
    } optional {
        /// Who ran the checks that name no verifier of their own.
        verifier: Actor,
        /// When.
        verified_at: Time,
        /// Remarks.
        notes: String,
        /// Anything else.
        metadata: Metadata,
    }

    /// One test of the work.
    Check {
        /// Its id among the checks.
        id: String,
        /// A name for people.
        name: String,
        /// How it ended.
        status: CheckStatus,
    } lists {
        /// The evidence for it.
        evidence_ids: [String],
    } optional {
        /// How it was done.
        method: String,
        /// What it found.
        details: String,
        /// The criteria that it tests. From v0.2.
        criterion_ids: [String],
        /// Who ran it. From v0.3.
        verifier: CheckVerifier,
    }

    /// Who ran one check.
    CheckVerifier {
        /// Who.
        actor: Actor,
        /// Where its evidence came from.
        evidence_source: EvidenceSource,
    } optional {
        /// The family of the model that judged.
        model_family: String,
    }
}

impl Verification {
    /// A verification that claims nothing.
    pub fn unverified() -> Self {
        Self::new(VerificationStatus::Unverified, "No check was recorded.")
    }
}
