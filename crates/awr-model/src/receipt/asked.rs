//! What was asked and allowed.

use super::{Actor, Metadata, Reference, Time};

words! {
    /// Where a criterion came from.
    CriterionSource {
        Requested = "requested", Inferred = "inferred", Policy = "policy",
        AgentProposed = "agent_proposed",
    }

    /// How an actor came by its authority.
    AuthorityMode {
        Explicit = "explicit", Delegated = "delegated", Inherited = "inherited", Policy = "policy",
        None = "none", Unknown = "unknown",
    }

    /// Whether an authority held.
    AuthorityStatus {
        Granted = "granted", Restricted = "restricted", Denied = "denied", Expired = "expired",
        Unknown = "unknown",
    }

    /// Where an approval stands.
    ApprovalStatus {
        Requested = "requested", Granted = "granted", Denied = "denied", Revoked = "revoked",
        Expired = "expired",
    }
}

records! {
    /// What was asked.
    Intent {
        /// The request, in brief.
        summary: String,
    } optional {
        /// What the work is for.
        objective: String,
        /// Conditions of success that nothing cites.
        acceptance_criteria: [String],
        /// What the work must keep to.
        constraints: [String],
        /// The request itself.
        request_ref: Reference,
        /// Anything else.
        metadata: Metadata,
        /// Conditions of success that results and checks cite. From v0.2.
        criteria: [Criterion],
        /// Ranges in which results should fall. From v0.2.
        expected_outcomes: [ExpectedOutcome],
        /// When false, the actor may check its own work. From v0.3.
        consequential: bool,
    }

    /// One condition of success.
    Criterion {
        /// The id by which results and checks cite it.
        id: String,
        /// The condition.
        text: String,
    } optional {
        /// A category of the producer's choosing.
        kind: String,
        /// Whether success needs it. True unless stated.
        required: bool,
        /// Where it came from.
        source: CriterionSource,
    }

    /// A range in which a result was expected to fall.
    ExpectedOutcome {
        /// The id by which a result cites it.
        id: String,
        /// The expectation, in words.
        description: String,
    } optional {
        /// What is measured.
        metric: String,
        /// Its unit.
        unit: String,
        /// The low end.
        min: f64,
        /// The high end.
        max: f64,
        /// The value aimed at.
        target: f64,
    }

    /// What the actor was allowed to do, and by whom.
    Authority {
        /// How the actor came by it.
        mode: AuthorityMode,
        /// Whether it held.
        status: AuthorityStatus,
        /// Its reach.
        scope: Scope,
    } optional {
        /// Who gave it.
        delegated_by: Actor,
        /// The grant itself.
        authorization_ref: Reference,
        /// Approvers' decisions.
        approvals: [Approval],
        /// Its conditions.
        constraints: [String],
        /// When it began.
        valid_from: Time,
        /// When it ends.
        valid_until: Time,
        /// Anything else.
        metadata: Metadata,
    }

    /// The reach of an authority.
    Scope {} lists {
        /// What may be done.
        actions: [String],
        /// What it may be done to.
        resources: [Reference],
    } optional {
        /// Where it may be done.
        systems: [String],
        /// The most that may be spent.
        spend_limit: Money,
    }

    /// An amount in one currency.
    Money {
        /// A code in capitals, such as `USD`.
        currency: String,
        /// How much.
        amount: f64,
    } optional {}

    /// One approver's decision.
    Approval {
        /// The decision.
        status: ApprovalStatus,
        /// Who made it.
        approver: Actor,
        /// When.
        occurred_at: Time,
    } optional {
        /// What it covers.
        scope: String,
        /// Its record elsewhere.
        r#ref: Reference,
    }
}

impl From<&str> for Intent {
    fn from(summary: &str) -> Self {
        Self::new(summary)
    }
}

impl Authority {
    /// An authority that claims nothing.
    pub fn unknown() -> Self {
        Self::new(AuthorityMode::Unknown, AuthorityStatus::Unknown, Scope::new())
    }
}
