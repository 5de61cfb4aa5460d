//! The gate on whole receipts: one step that was made on this tree, or an audit of an archive.

mod decision;
mod json;
mod pieces;
mod rulebook;

use std::collections::HashMap;

use awr_model::marks::{self, Kind};
use awr_model::receipt::ActorId;
use awr_model::{Digest, Validated, Verification};
pub use decision::{Decision, Finding, Judged, Role, Status};
use pieces::Piece;
use rulebook::Rulebook;

use crate::checks::{CheckRun, Subject};
use crate::rules::{self, Reason, Rule, Unmet};
use crate::{Policy, Ruling, Workspace};

/// Holds receipts to a policy, each by itself. It cannot tell what else was done to the files; to
/// judge a branch, use a [`change::Gate`](crate::change::Gate).
pub struct Gate<'a> {
    policy: &'a Policy,
    workspace: &'a dyn Workspace,
    rulebook: Rulebook,
}

/// What one receipt shows by itself. It is small, and tells nothing before [`Gate::decide`].
#[derive(Debug)]
pub struct Assessment {
    role: Option<Role>,
    content_hash: Option<Digest>,
    /// Its status, if that was settled before any rule was tried.
    settled: Option<Status>,
    unmet: Unmet,
    /// Kept only under a policy that requires a check.
    part: Option<Box<Part>>,
    /// Kept only where the parts of one long step are judged together.
    piece: Option<Box<Piece>>,
}

/// A receipt's part in the required checks.
#[derive(Debug)]
enum Part {
    Step { actor: ActorId, tree: Option<Digest> },
    Checker { run: CheckRun, reviews: Vec<Digest> },
}

impl Assessment {
    fn status(&self) -> Status {
        match self.settled {
            Some(status) => status,
            None if self.unmet.0.is_empty() => Status::Met,
            None => Status::Unmet,
        }
    }

    fn settle(&mut self, status: Status, rule: Rule, why: Reason) {
        self.settled = Some(status);
        self.unmet.0.push((rule, why));
    }
}

impl<'a> Gate<'a> {
    /// A gate for `policy`.
    pub fn new(policy: &'a Policy, workspace: &'a dyn Workspace) -> Self {
        Self { policy, workspace, rulebook: Rulebook::new(policy) }
    }

    /// Assesses one receipt, which [`Policy::verifier`] verified, and which has no log proof.
    pub fn assess(&self, verification: &Verification<'_>) -> Assessment {
        self.assess_with_proof(verification, None)
    }

    /// As [`Gate::assess`], with the text of the receipt's `.tlog-proof` if it has one.
    pub fn assess_with_proof(
        &self,
        verification: &Verification<'_>,
        proof: Option<&str>,
    ) -> Assessment {
        let valid = verification.validated();
        let mut found = Assessment {
            role: valid.map(|receipt| Role::of(Kind::of(receipt.root()))),
            content_hash: valid.and_then(Validated::content_hash),
            settled: None,
            unmet: Unmet::default(),
            part: None,
            piece: None,
        };
        if let (Some(receipt), Some(allowed)) = (valid, &self.policy.require.actions)
            && self.policy.needs_tree()
        {
            found.piece = Some(Box::new(Piece::of(receipt.root(), allowed)));
        }
        match rules::sound(verification) {
            Ok(receipt) if found.role == Some(Role::Work) => {
                self.assess_work(receipt, proof, &mut found)
            }
            Ok(receipt) => self.assess_evidence(receipt, &mut found),
            Err(broken) if broken.ruling == Ruling::Invalid => {
                found.settle(Status::Invalid, broken.rule, broken.reason);
            }
            Err(broken) => found.settle(Status::Altered, broken.rule, broken.reason),
        }
        found.unmet.0.shrink_to_fit();
        found
    }

    fn assess_work(&self, receipt: Validated<'_>, proof: Option<&str>, found: &mut Assessment) {
        let (require, signers, root) = (&self.policy.require, &self.policy.signers, receipt.root());
        let (actor, tree) = (receipt.actor(), marks::evidence(root, marks::TREE));
        if self.policy.needs_tree() && tree.is_none() {
            return found.settle(Status::NotCounted, Rule::Tree, "it names no working tree".into());
        }
        if self.policy.needs_tree() && tree != self.workspace.tree() {
            let why = "it was made on another tree";
            return found.settle(Status::NotCounted, Rule::Tree, why.into());
        }

        let (unmet, keys) = (&mut found.unmet, signers.vouching_keys(receipt, &actor));
        unmet.note(Rule::Hash, rules::hash(receipt));
        unmet.note(Rule::Signatures, rules::signatures(receipt, &keys, require.signatures.0.get()));
        unmet.note(Rule::Authority, rules::authority(root));
        unmet.note(Rule::Verification, rules::verification(root));
        unmet.note(Rule::Acceptance, rules::acceptance(root));
        unmet.note(Rule::Outcome, rules::outcome(root, &require.outcome));
        if let Some(level) = require.claim_level {
            unmet.note(Rule::ClaimLevel, rules::claim_level(receipt, level.0, signers));
        }
        if !require.max_cost.is_empty() {
            let within = match rules::stated_cost(root) {
                Some((currency, total)) => require.check_cost(currency, total),
                None => Err(rules::UNKNOWN_COST.into()),
            };
            unmet.note(Rule::MaxCost, within);
        }
        if require.files.is_some() {
            unmet.note(Rule::Files, rules::files(root, self.workspace));
        }
        if let Some(allowed) = &require.actions {
            unmet.note(Rule::Actions, rules::actions(root, allowed));
        }
        if let Some(log) = self.policy.log() {
            unmet.note(Rule::Log, rules::logged(receipt, proof, log));
        }
        if require.may_need_approval() {
            let why = "the policy asks for approvals, which only `awr gate --base` can check";
            unmet.note(Rule::Approval, Err(why.into()));
        }
        if require.level_needs_check() || !require.check.is_empty() {
            found.part = Some(Box::new(Part::Step { actor, tree }));
        }
    }

    fn assess_evidence(&self, receipt: Validated<'_>, found: &mut Assessment) {
        let (require, root) = (&self.policy.require, receipt.root());
        let keys = self.policy.signers.vouching_keys(receipt, &receipt.actor());
        found.unmet = rules::as_evidence(receipt, &keys);
        if !self.policy.needs_tree() {
            // An audit is of all that was spent and done, whatever a receipt calls itself.
            if let Some((currency, total)) = rules::stated_cost(root) {
                found.unmet.note(Rule::MaxCost, require.check_cost(currency, total));
            }
            if let (Some(allowed), Kind::Continuation) = (&require.actions, Kind::of(root)) {
                found.unmet.note(Rule::Actions, rules::actions(root, allowed));
            }
        }
        if found.role == Some(Role::Checker) && !require.check.is_empty() {
            let run = CheckRun::of(receipt, keys, found.unmet.0.first().cloned());
            let reviews = marks::edges(root, marks::REVIEWS).filter_map(marks::digest_of).collect();
            found.part = Some(Box::new(Part::Checker { run, reviews }));
        }
    }

    /// Matches checkers to work, and decides. `assessments` are this gate's own.
    pub fn decide(&self, mut assessments: Vec<Assessment>) -> Decision<'_> {
        for (index, unmet) in self.unmet_checks(&assessments) {
            assessments[index].unmet.0.extend(unmet.0);
        }
        pieces::charge_steps(&mut assessments);
        let (ruling, reason) = self.rule_on(&assessments);
        let tree = self.workspace.tree();
        Decision { rulebook: &self.rulebook, assessments, ruling, reason, tree }
    }

    /// What each step, by its index, lacks in checks.
    fn unmet_checks(&self, assessments: &[Assessment]) -> Vec<(usize, Unmet)> {
        // A checker's receipt names the work's content hash or, failing that, only a tree.
        let mut runs = HashMap::<Digest, Vec<&CheckRun>>::new();
        for assessment in assessments {
            if let Some(Part::Checker { run, reviews }) = assessment.part.as_deref() {
                let subjects = if reviews.is_empty() { run.tree.as_slice() } else { reviews };
                for subject in subjects {
                    runs.entry(*subject).or_default().push(run);
                }
            }
        }

        let (require, mut all) = (&self.policy.require, Vec::new());
        for (index, step) in assessments.iter().enumerate() {
            let Some(Part::Step { actor, tree }) = step.part.as_deref() else { continue };
            let subject = Subject { tree: *tree, authors: std::slice::from_ref(actor) };
            let mut unmet = Unmet::default();
            for (number, check) in require.check.iter().enumerate() {
                let names = [step.content_hash, *tree].into_iter().flatten();
                let candidates = names.filter_map(|name| runs.get(&name)).flatten().copied();
                if let Err(shortfall) = check.find(&subject, candidates, &self.policy.signers) {
                    unmet.0.push((Rule::Check(number), format!("{check}: {shortfall}").into()));
                }
            }
            if require.level_needs_check() && unmet.0.len() == require.check.len() {
                unmet.0.push((Rule::ClaimLevel, rules::unchecked_level(require)));
            }
            if !unmet.0.is_empty() {
                all.push((index, unmet));
            }
        }
        all
    }

    fn rule_on(&self, all: &[Assessment]) -> (Ruling, &'static str) {
        if all.iter().any(|it| it.status() == Status::Invalid) {
            return (Ruling::Invalid, "a receipt is unreadable or invalid");
        }
        if all.iter().any(|it| it.status() == Status::Altered) {
            return (Ruling::Altered, "a receipt was altered");
        }
        if all.is_empty() {
            return (Ruling::Unmet, "there are no receipts");
        }
        let work = all.iter().filter(|it| it.role == Some(Role::Work));
        let some_work_is_met = work.clone().any(|it| it.status() == Status::Met);
        let some_work_is_unmet = work.clone().any(|it| it.status() == Status::Unmet);
        if self.policy.needs_tree() {
            if some_work_is_met {
                (Ruling::Passed, "work on this tree meets every rule")
            } else if some_work_is_unmet {
                (Ruling::Unmet, "no work on this tree meets every rule")
            } else {
                (Ruling::Unmet, "no work receipt was made on this tree")
            }
        } else if some_work_is_unmet {
            (Ruling::Unmet, "a work receipt fails a rule")
        } else if all.iter().any(fails_an_audit) {
            (Ruling::Unmet, "a receipt beside the work is untrusted, not allowed or over the limit")
        } else if some_work_is_met {
            (Ruling::Passed, "every work receipt meets every rule")
        } else {
            (Ruling::Unmet, "there are only checkers' receipts")
        }
    }
}

/// Whether a receipt that is not work fails an audit. A failed check or a rejection does not: it
/// is an honest record.
fn fails_an_audit(assessment: &Assessment) -> bool {
    let binding = [Rule::Hash, Rule::Signatures, Rule::Authority, Rule::MaxCost, Rule::Actions];
    assessment.unmet.0.iter().any(|(rule, _)| binding.contains(rule))
}
