//! Claim levels, and what each needs.

use awr_jcs::Value;
use awr_schema::Issue;

use crate::findings::issue;
use crate::records::part;

/// How far a receipt's claim goes. Each level needs the support of all before it.
///
/// Support is the receipt's own word: a verifier's name in it is only typed text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ClaimLevel {
    /// The actor says so.
    Asserted,
    /// An action completed.
    Executed,
    /// Another system recorded an effect.
    Observed,
    /// A check passed, by someone other than the actor unless the work is inconsequential.
    Checked,
    /// A person other than the actor accepted it.
    Accepted,
    /// The result was measured afterwards.
    OutcomeObserved,
}

impl ClaimLevel {
    /// Every level, lowest first.
    pub const ALL: [Self; 6] = [
        Self::Asserted,
        Self::Executed,
        Self::Observed,
        Self::Checked,
        Self::Accepted,
        Self::OutcomeObserved,
    ];

    /// The level's name in a receipt.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Asserted => "asserted",
            Self::Executed => "executed",
            Self::Observed => "observed",
            Self::Checked => "checked",
            Self::Accepted => "accepted",
            Self::OutcomeObserved => "outcome_observed",
        }
    }

    /// The level with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|level| level.as_str() == name)
    }

    /// The last level before the first that `receipt` does not support, in any version. It may be
    /// an unfinished receipt: what is absent supports nothing.
    pub fn highest_supported<'a>(receipt: impl Into<Value<'a>>) -> Self {
        let root = receipt.into();
        let supported = |level: &Self| level.gaps(root).iter().all(Option::is_none);
        Self::ALL.into_iter().take_while(supported).last().unwrap_or(Self::Asserted)
    }

    /// All that `receipt` lacks for this level and those below it, lowest first.
    pub fn lacks<'a>(self, receipt: impl Into<Value<'a>>) -> Vec<Issue> {
        let root = receipt.into();
        let levels = Self::ALL.into_iter().take_while(|level| *level <= self);
        let issues =
            |level: Self| level.gaps(root).into_iter().flatten().map(move |gap| gap.issue(level));
        levels.flat_map(issues).collect()
    }

    /// What this level alone lacks.
    fn gaps(self, root: Value<'_>) -> [Option<Gap<'_>>; 2] {
        match self {
            Self::Asserted => [None, None],
            Self::Executed => [executed(root), None],
            Self::Observed => [observed(part(root, "outcome")), None],
            Self::Checked => [verified(part(root, "verification")), checked(root)],
            Self::Accepted => [accepted(root), None],
            Self::OutcomeObserved => [measured(part(root, "outcome")), None],
        }
    }

    /// What the level says, in a few words for people.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Asserted => "The actor says so",
            Self::Executed => "An action completed",
            Self::Observed => "A system saw the effect",
            Self::Checked => "A verifier passed it",
            Self::Accepted => "A person accepted it",
            Self::OutcomeObserved => "Measured afterwards",
        }
    }
}

/// Something that a level needs, and the member that should hold it.
struct Gap<'a> {
    parent: Value<'a>,
    member: &'static str,
    code: &'static str,
    need: &'static str,
}

impl<'a> Gap<'a> {
    fn unless(
        met: bool,
        parent: Value<'a>,
        member: &'static str,
        need: &'static str,
    ) -> Option<Self> {
        (!met).then_some(Self { parent, member, code: "semantic.claim_level_unsupported", need })
    }

    fn issue(self, level: ClaimLevel) -> Issue {
        let problem = format!("The level \"{}\" needs {}.", level.as_str(), self.need);
        let fix = "Record that if it happened, or lower /outcome/claim_level.";
        issue(self.parent, Some(self.member), self.code, problem, fix)
    }
}

fn cites_evidence(record: Value<'_>) -> bool {
    record.items("evidence_ids").len() > 0
}

fn is_actor(root: Value<'_>, someone: Value<'_>) -> bool {
    let actor = part(root, "actor");
    actor.str("id") == someone.str("id") && actor.str("type") == someone.str("type")
}

fn executed(root: Value<'_>) -> Option<Gap<'_>> {
    let met = root.items("actions").any(|action| action.str("status") == Some("completed"));
    Gap::unless(met, root, "actions", "a completed action")
}

fn observed(outcome: Value<'_>) -> Option<Gap<'_>> {
    let met = outcome.items("effects").any(|effect| {
        matches!(effect.str("coverage"), Some("enforced" | "observed_only"))
            && cites_evidence(effect)
    });
    let need = "an effect that cites evidence and is \"enforced\" or \"observed_only\"";
    Gap::unless(met, outcome, "effects", need)
}

fn verified(verification: Value<'_>) -> Option<Gap<'_>> {
    let met = matches!(verification.str("status"), Some("passed" | "partial"));
    Gap::unless(met, verification, "status", "verification that is \"passed\" or \"partial\"")
}

fn checked(root: Value<'_>) -> Option<Gap<'_>> {
    let verification = part(root, "verification");
    let consequential = part(root, "intent").get("consequential").and_then(Value::as_bool);
    let mut first_own = None;
    for check in verification.items("checks") {
        if check.str("status") != Some("passed") || !cites_evidence(check) {
            continue;
        }
        let (parent, member) =
            check.get("verifier").map_or((verification, "verifier"), |v| (v, "actor"));
        let Some(verifier) = parent.get(member) else { continue };
        if consequential == Some(false) || !is_actor(root, verifier) {
            return None;
        }
        let need = "a check by someone other than the actor";
        first_own.get_or_insert(Gap { parent, member, code: "semantic.self_verification", need });
    }
    let need = "a passed check that cites evidence and has a verifier";
    first_own.or(Gap::unless(false, verification, "checks", need))
}

fn accepted(root: Value<'_>) -> Option<Gap<'_>> {
    let outcome = part(root, "outcome");
    let by_a_person = outcome.get("acceptance").filter(|acceptance| {
        acceptance.str("status") == Some("accepted")
            && acceptance.get("occurred_at").is_some()
            && acceptance.get("actor").and_then(|actor| actor.str("type")) == Some("human")
    });
    let Some(parent) = by_a_person else {
        let need = "acceptance that is \"accepted\", with \"occurred_at\" and a human actor";
        return Gap::unless(false, outcome, "acceptance", need);
    };
    let need = "acceptance by someone other than the actor";
    let own = Gap { parent, member: "actor", code: "semantic.self_acceptance", need };
    is_actor(root, part(parent, "actor")).then_some(own)
}

fn measured(outcome: Value<'_>) -> Option<Gap<'_>> {
    let metrics = outcome.items("metrics").filter(|metric| metric.get("observed_at").is_some());
    let results = outcome.items("expected_results");
    let results =
        results.filter(|result| matches!(result.str("status"), Some("within" | "outside")));
    let need = "evidence for a metric with \"observed_at\", or for an expected result";
    Gap::unless(metrics.chain(results).any(cites_evidence), outcome, "metrics", need)
}
