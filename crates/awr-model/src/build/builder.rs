//! A receipt in the making.

use super::{BuildError, Evaluation, Finished};
use crate::Version;
use crate::receipt::*;

/// Makes a receipt. What it is not told, it does not claim: the authority and the outcome are
/// unknown, the cost is 0 `XXX`, and the work is unverified.
///
/// A receipt needs at least one [action](Self::action) and one piece of [evidence](Self::evidence).
#[derive(Debug, Clone)]
#[must_use]
pub struct Builder {
    receipt: Receipt,
    completed_at: Option<Time>,
    evaluations: Vec<Evaluation>,
}

macro_rules! setters {
    ($($(#[$about:meta])* $name:ident: $type:ty,)*) => {$(
        $(#[$about])*
        pub fn $name(mut self, $name: $type) -> Self {
            self.receipt.$name = $name;
            self
        }
    )*};
}

impl Builder {
    /// Starts a receipt of the latest version, for work that `actor` began at `started_at`.
    pub fn new(
        receipt_id: impl Into<String>,
        actor: Actor,
        intent: impl Into<Intent>,
        started_at: impl Into<Time>,
    ) -> Self {
        let started_at = started_at.into();
        let receipt = Receipt {
            schema_version: Version::LATEST,
            receipt_id: receipt_id.into(),
            intent: intent.into(),
            actor,
            authority: Authority::unknown(),
            actions: Vec::new(),
            artifacts: Vec::new(),
            evidence: Vec::new(),
            outcome: Outcome::new(OutcomeStatus::Unknown, "No outcome was recorded."),
            verification: Verification::unverified(),
            cost: Cost::unknown(),
            lineage: Lineage::new(),
            human_interventions: Vec::new(),
            timestamps: Timestamps::new(&started_at, &started_at, &started_at),
            provenance: None,
            trajectory: None,
            extensions: None,
            integrity: None,
        };
        Self { receipt, completed_at: None, evaluations: Vec::new() }
    }

    setters! {
        /// Writes an earlier version. Nothing is dropped to fit it: finishing fails, and names
        /// each member that the version lacks.
        schema_version: Version,
        /// What the actor was allowed to do.
        authority: Authority,
        /// How the work ended.
        outcome: Outcome,
        /// How the work was checked.
        verification: Verification,
        /// What the work spent.
        cost: Cost,
        /// Where the work came from.
        lineage: Lineage,
    }

    /// Adds an action.
    pub fn action(mut self, action: Action) -> Self {
        self.receipt.actions.push(action);
        self
    }

    /// Adds an artifact.
    pub fn artifact(mut self, artifact: Artifact) -> Self {
        self.receipt.artifacts.push(artifact);
        self
    }

    /// Adds a piece of evidence.
    pub fn evidence(mut self, evidence: Evidence) -> Self {
        self.receipt.evidence.push(evidence);
        self
    }

    /// Adds a human intervention.
    pub fn intervention(mut self, intervention: Intervention) -> Self {
        self.receipt.human_interventions.push(intervention);
        self
    }

    /// Adds the provenance of one value.
    pub fn provenance(mut self, provenance: Provenance) -> Self {
        self.receipt.provenance.get_or_insert_default().push(provenance);
        self
    }

    /// Adds a step to the trajectory.
    pub fn step(mut self, step: Step) -> Self {
        self.receipt.trajectory.get_or_insert_default().push(step);
        self
    }

    /// Sets the extension under `namespace`, such as `com.example.runner/v1`.
    pub fn extension(mut self, namespace: impl Into<String>, data: impl Into<Json>) -> Self {
        self.receipt.extensions.get_or_insert_default().insert(namespace.into(), data.into());
        self
    }

    /// Adds a judge's verdict on a behavior spec.
    ///
    /// Unless a [verification](Self::verification) is given, the checks decide its status, and
    /// the first judge is its verifier.
    pub fn evaluation(mut self, evaluation: Evaluation) -> Self {
        self.evaluations.push(evaluation);
        self
    }

    /// When the work ended, if that was before the receipt is finished.
    pub fn completed_at(self, time: impl Into<Time>) -> Self {
        Self { completed_at: Some(time.into()), ..self }
    }

    /// When the work was observed.
    pub fn observed_at(mut self, time: impl Into<Time>) -> Self {
        self.receipt.timestamps.observed_at = Some(time.into());
        self
    }

    /// How long the work took.
    pub fn duration_ms(mut self, milliseconds: u64) -> Self {
        self.receipt.timestamps.duration_ms = Some(milliseconds);
        self
    }

    /// The receipt as issued at `now`, neither validated nor hashed.
    pub fn draft(self, now: impl Into<Time>) -> Receipt {
        let (mut receipt, now) = (self.receipt, now.into());
        receipt.timestamps.completed_at = self.completed_at.unwrap_or_else(|| now.clone());
        receipt.timestamps.issued_at = now;
        Evaluation::record_all(self.evaluations, &mut receipt);
        receipt
    }

    /// Issues the receipt at `now`, validates it and attaches its content hash.
    ///
    /// # Errors
    /// As [`Receipt::finish`].
    pub fn finish(self, now: impl Into<Time>) -> Result<Finished, BuildError> {
        self.draft(now).finish()
    }
}
