//! What was done and spent.

use super::{Actor, Digest, Metadata, Reference, Time};

words! {
    /// How far an action got.
    ActionStatus {
        Planned = "planned", Running = "running", Completed = "completed", Failed = "failed",
        Skipped = "skipped", Blocked = "blocked",
    }

    /// Who recorded it: a control that could have blocked it, another system, or only the actor.
    Coverage {
        Enforced = "enforced", ObservedOnly = "observed_only", OutsideCoverage = "outside_coverage",
    }

    /// An artifact's part in the work.
    ArtifactRole {
        Input = "input", Intermediate = "intermediate", Output = "output", Log = "log",
        Report = "report", Other = "other",
    }

    /// How a person stepped in.
    InterventionKind {
        Approval = "approval", Correction = "correction", Input = "input", Execution = "execution",
        Escalation = "escalation", Override = "override", Review = "review", Other = "other",
    }

    /// The kind of turn that the work took.
    StepKind {
        ChangeOfCourse = "change_of_course", Retry = "retry", Escalation = "escalation",
        Handoff = "handoff", Compaction = "compaction", Pause = "pause", Resume = "resume",
    }

    /// What caused a turn. `Own` is the actor's own choice.
    Trigger {
        Error = "error", Denial = "denial", Human = "human", Own = "self", Policy = "policy",
        Timeout = "timeout", Other = "other",
    }
}

records! {
    /// One thing that the actor did or meant to do.
    Action {
        /// The id by which steps and effects cite it.
        id: String,
        /// Its kind, such as `file.edit`.
        r#type: String,
        /// What it was.
        summary: String,
        /// How far it got.
        status: ActionStatus,
    } optional {
        /// The system in which it ran.
        system: String,
        /// The tool that it used.
        tool_ref: Reference,
        /// What it acted on.
        target_refs: [Reference],
        /// What it read.
        input_refs: [Reference],
        /// What it made.
        output_refs: [Reference],
        /// When it began.
        started_at: Time,
        /// When it ended. Needed once it is neither planned nor running.
        completed_at: Time,
        /// What went wrong.
        error: String,
        /// Anything else.
        metadata: Metadata,
        /// Who recorded it. From v0.3.
        coverage: Coverage,
    }

    /// Something that the work used or made.
    Artifact {
        /// Its id among the artifacts.
        id: String,
        /// Its kind, such as `file`.
        kind: String,
        /// A name for people.
        name: String,
        /// Where it is.
        r#ref: Reference,
    } optional {
        /// Its part in the work.
        role: ArtifactRole,
        /// Such as `text/markdown`.
        media_type: String,
        /// A digest of its content.
        digest: Digest,
        /// Its size.
        size_bytes: u64,
        /// When it was made.
        created_at: Time,
        /// Anything else.
        metadata: Metadata,
    }

    /// An observation.
    Evidence {
        /// The id by which other records cite it.
        id: String,
        /// Its kind, such as `test_log`.
        kind: String,
        /// What was seen.
        summary: String,
        /// When.
        observed_at: Time,
    } optional {
        /// Where the whole of it is.
        r#ref: Reference,
        /// A digest of the whole.
        digest: Digest,
        /// The part that matters.
        excerpt: String,
        /// What it bears on.
        supports: [String],
        /// Anything else.
        metadata: Metadata,
    }

    /// A point at which a person stepped in.
    Intervention {
        /// Its id among the interventions.
        id: String,
        /// How.
        kind: InterventionKind,
        /// Who.
        actor: Actor,
        /// What they did.
        summary: String,
        /// When.
        occurred_at: Time,
    } optional {
        /// How long it took them.
        duration_minutes: f64,
        /// The evidence for it.
        evidence_ids: [String],
        /// Its records elsewhere.
        refs: [Reference],
        /// Anything else.
        metadata: Metadata,
    }

    /// A turn that the work took.
    Step {
        /// Its id in the trajectory.
        id: String,
        /// What kind of turn.
        kind: StepKind,
        /// What happened.
        summary: String,
    } optional {
        /// What caused it.
        trigger: Trigger,
        /// When.
        occurred_at: Time,
        /// The actions involved.
        action_ids: [String],
        /// The evidence for it.
        evidence_ids: [String],
        /// From 0, a guess, to 1, certain.
        confidence: f64,
    }

    /// What the work spent. Validation does not add it up.
    Cost {
        /// A code in capitals, such as `USD`.
        currency: String,
        /// The whole amount.
        total: f64,
    } optional {
        /// Its parts.
        components: [CostComponent],
        /// What was metered.
        usage: [Usage],
        /// People's time.
        human_minutes: f64,
        /// Whether the total is an estimate.
        estimated: bool,
        /// Anything else.
        metadata: Metadata,
    }

    /// One part of a total.
    CostComponent {
        /// What it paid for.
        category: String,
        /// How much.
        amount: f64,
    } optional {
        /// More about it.
        description: String,
    }

    /// A metered quantity, such as tokens.
    Usage {
        /// What was metered.
        name: String,
        /// How much of it.
        quantity: f64,
        /// Its unit.
        unit: String,
    } optional {
        /// What it cost.
        cost: f64,
    }

    /// When the work ran, and when the receipt was written.
    Timestamps {
        /// When the work began.
        started_at: Time,
        /// When it ended.
        completed_at: Time,
        /// When the receipt was written.
        issued_at: Time,
    } optional {
        /// When the work was observed.
        observed_at: Time,
        /// How long it took.
        duration_ms: u64,
    }
}

impl Cost {
    /// The currency of a cost that is not known: ISO 4217's code for none.
    pub const UNKNOWN_CURRENCY: &str = "XXX";

    /// A cost that claims nothing, which zero dollars would.
    pub fn unknown() -> Self {
        Self::new(Self::UNKNOWN_CURRENCY, 0)
    }
}
