//! Whether a check or a decision counts for one piece of work, outside any gate. A ledger asks this.

use awr_model::Validated;
use awr_model::marks::Kind;
use awr_model::receipt::{ActorId, ActorType};

use crate::Signers;
use crate::checks::{CheckRun, is_independent};
use crate::rules::{self, Rule};

/// Who stands behind one receipt, and what it was made on.
#[derive(Debug, Clone)]
pub struct Attestation {
    kind: Kind,
    /// Its actor, keys and tree, whether or not it is a check.
    run: CheckRun,
    delegators: Vec<ActorId>,
    has_authority: bool,
}

impl Attestation {
    /// That of `receipt`, which was verified with `signers`.
    pub fn of(receipt: Validated<'_>, signers: &Signers) -> Self {
        let keys = signers.vouching_keys(receipt, &receipt.actor());
        let unmet = rules::as_evidence(receipt, &keys);
        Self {
            kind: Kind::of(receipt.root()),
            delegators: signers.delegators(receipt.root(), &keys),
            has_authority: unmet.reason(Rule::Authority).is_none(),
            run: CheckRun::of(receipt, keys, unmet.0.into_iter().next()),
        }
    }

    /// Whether this check passes `work`, or this person approves it. `None` if it does not
    /// count: it is not independent of the work, was not allowed, or ran on other files.
    /// The caller has found that it names the work, and made both with these `signers`.
    pub fn judgment_of(&self, work: &Self, signers: &Signers) -> Option<bool> {
        if !self.has_authority {
            return None;
        }
        match self.kind {
            Kind::Check if self.checks(work, signers) => Some(self.run.unmet.is_none()),
            Kind::Approval if self.is_a_person(signers) && !self.is_an_author(work, signers) => {
                Some(true)
            }
            Kind::Rejection if self.is_a_person(signers) => Some(false),
            _ => None,
        }
    }

    fn checks(&self, work: &Self, signers: &Signers) -> bool {
        let trees = self.run.tree.zip(work.run.tree);
        !self.run.in_subfolder
            && trees.is_none_or(|(checked, left)| checked == left)
            && is_independent(&self.run, std::slice::from_ref(&work.run.actor), signers)
    }

    fn is_a_person(&self, signers: &Signers) -> bool {
        self.run.actor.kind == ActorType::Human && signers.any_is_no_agents(&self.run.keys)
    }

    fn is_an_author(&self, work: &Self, signers: &Signers) -> bool {
        for author in work.delegators.iter().chain([&work.run.actor]) {
            if self.run.keys.iter().any(|key| signers.key(*key).is_in_reach_of(author)) {
                return true;
            }
        }
        false
    }
}
