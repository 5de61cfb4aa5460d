//! The gate on a change: all that a branch differs by from its base.
//!
//! Work is bound to the paths that it changed, so it outlives a rebase. Only checks are bound to
//! the whole tree. The caller asks Git what differs and hands that over as a [`Branch`].

mod approvals;
mod assessment;
mod checks;
mod cost;
mod decision;
mod explain;
mod failures;
mod protected;
mod steps;

use std::collections::{BTreeMap, HashSet};

use assessment::{Facts, Found};
use awr_model::Verification;
use awr_model::changes::{self, Change};
use awr_model::marks::Kind;
use awr_model::revision::{Latest, WorkId};
use explain::Transitions;
use failures::{Cure, Failures};

use crate::requirements::UnrecordedRule;
use crate::rules::Rule;
use crate::{POLICY_PATH, Policy, Ruling, Workspace, words};
pub use assessment::Assessment;
pub use decision::{Author, CheckResult, Decision, Failure, Listed, Spent, Word};

/// What a branch differs by from its base.
#[derive(Debug, Clone, Default)]
pub struct Branch {
    /// The base as the user names it, such as `origin/main`. Advice repeats it.
    pub base: String,
    /// The commit at which the branch left the base.
    pub merge_base: String,
    /// Each path that differs from the merge base. Receipts are not among them.
    pub changes: Vec<Change>,
    /// Those of the paths that the base has moved or removed since.
    pub gone_from_base: Vec<Vec<u8>>,
    /// The work whose receipts the merge base already holds.
    pub earlier: HashSet<WorkId>,
    /// The files of those receipts that the branch removes or edits.
    pub disturbed: Vec<String>,
}

/// Holds a change, and all its receipts, to a policy.
pub struct Gate<'a> {
    policy: &'a Policy,
    branch: &'a Branch,
    workspace: &'a dyn Workspace,
}

/// The trusted receipts of a change, each piece of work by the revision that counts.
struct Trusted<'a> {
    /// Steps, their continuations, and claims.
    work: Vec<&'a Facts>,
    all: Vec<&'a Facts>,
}

impl<'a> Gate<'a> {
    /// A gate for `policy`, which must come from the base and not from the branch.
    pub fn new(policy: &'a Policy, branch: &'a Branch, workspace: &'a dyn Workspace) -> Self {
        Self { policy, branch, workspace }
    }

    /// Assesses one receipt of the change, which [`Policy::verifier`] verified. `name` is its file.
    pub fn assess(&self, name: String, verification: &Verification<'_>) -> Assessment {
        self.assess_with_proof(name, verification, None)
    }

    /// As [`Gate::assess`], with the text of the receipt's `.tlog-proof` if it has one.
    pub fn assess_with_proof(
        &self,
        name: String,
        verification: &Verification<'_>,
        proof: Option<&str>,
    ) -> Assessment {
        Assessment::of(name, verification, proof, self.policy, self.workspace)
    }

    /// Decides on the change.
    ///
    /// `dropped` are receipts that a commit of the branch held, and that are gone now, and any of
    /// the base's that name this change. They explain nothing, but moving or deleting a file does
    /// not take back a rejection, a failed check, a cost or a denied step.
    pub fn decide(&self, receipts: &[Assessment], dropped: &[Assessment]) -> Decision {
        let mut failures = Failures::new(self.branch);
        self.check_earlier_receipts(&mut failures);
        let trusted = self.check_each_receipt(receipts, &mut failures);
        let dropped: Vec<&Facts> = dropped.iter().filter_map(Assessment::trusted).collect();
        steps::check_dropped(&dropped, &mut failures);
        steps::check_none_withheld(receipts, self.branch, &mut failures);
        steps::check_last(&trusted.work, &mut failures);
        steps::check_result(&trusted.work, &self.policy.require, &mut failures);

        let digest = changes::digest(&self.branch.changes);
        let paid = [trusted.all.clone(), self.dropped_costs(&trusted, &dropped)].concat();
        let cost = cost::sum(&paid, &self.policy.require, &mut failures);
        let tree = self.workspace.tree();
        let checks = checks::results(self.policy, tree, &trusted, &dropped, &mut failures);
        let words = approvals::words(self.policy, digest, &trusted, &dropped);
        approvals::check(self.policy, self.branch, &words, &mut failures);
        protected::check_none_moved(self.policy, self.branch, &mut failures);
        let unrecorded = self.check_paths(&trusted, &words, &mut failures);

        let failures = failures.into_list();
        let ruling = ruling(receipts, &failures);
        Decision {
            ruling,
            reason: self.reason(&failures, &unrecorded),
            failures,
            changed: self.branch.changes.len(),
            authors: self.authors(&trusted),
            unrecorded,
            checks,
            approvals: words,
            cost,
            receipts: receipts.iter().map(Assessment::listed).collect(),
            change: digest,
            tree,
        }
    }

    fn check_earlier_receipts(&self, failures: &mut Failures<'_>) {
        for file in &self.branch.disturbed {
            let why = "the change removes or edits a receipt that the base holds";
            failures.add("earlier", why, [file.clone()], Cure::RestoreFromBase);
        }
    }

    /// Applies the rules that bind each receipt, and returns those that can be believed.
    fn check_each_receipt<'r>(
        &self,
        receipts: &'r [Assessment],
        failures: &mut Failures<'_>,
    ) -> Trusted<'r> {
        let mut latest = Latest::new();
        for receipt in receipts {
            let facts = match &receipt.found {
                Found::Sound(facts) => facts,
                Found::Broken(broken) => {
                    let file = [receipt.name.clone()];
                    failures.add(broken.rule.name(), &broken.reason, file, Cure::ReplaceReceipt);
                    continue;
                }
            };
            if self.branch.earlier.contains(&facts.revision.work) {
                let why = "replayed: it is a receipt of an earlier change, which the base holds";
                failures.add("replay", why, [receipt.name.clone()], Cure::RemoveReceipt);
                continue;
            }
            for (rule, why) in &facts.unmet.0 {
                failures.add(rule.name(), why, [receipt.name.clone()], Cure::for_rule(*rule));
            }
            if let Some(why) = &facts.not_logged {
                let witnessed = self.policy.log().is_some_and(awr_log::Policy::needs_witnesses);
                failures.add(
                    Rule::Log.name(),
                    why,
                    [receipt.name.clone()],
                    Cure::Push { witnessed },
                );
            }
            if facts.is_trusted {
                latest.add(facts.revision.clone(), &**facts);
            }
        }
        let all = latest.into_counted();
        Trusted { work: all.iter().copied().filter(|facts| facts.is_work()).collect(), all }
    }

    /// The dropped receipts whose cost no other receipt states.
    fn dropped_costs<'r>(&self, trusted: &Trusted<'_>, dropped: &[&'r Facts]) -> Vec<&'r Facts> {
        let present: HashSet<&WorkId> = trusted.all.iter().map(|it| &it.revision.work).collect();
        let mut latest = Latest::new();
        for facts in dropped {
            let work = &facts.revision.work;
            if facts.cost.is_some()
                && !present.contains(work)
                && !self.branch.earlier.contains(work)
            {
                latest.add(facts.revision.clone(), *facts);
            }
        }
        latest.into_counted()
    }

    /// Holds each changed path to the receipts, and returns the steps that none of them records.
    fn check_paths(
        &self,
        trusted: &Trusted<'_>,
        approvals: &[Word],
        failures: &mut Failures<'_>,
    ) -> Vec<Change> {
        if self.branch.changes.is_empty() {
            let why = "nothing but receipts differs from the base, so there is no change to pass";
            failures.add("change", why, [], Cure::MakeChange);
        }
        let by_anyone = Transitions::of(trusted.work.iter().copied());
        let by_people =
            Transitions::of(trusted.work.iter().copied().filter(|it| it.is_a_persons()));
        let is_approved = approvals.iter().any(Word::is_approval);
        let mut unrecorded = Vec::new();
        for change in &self.branch.changes {
            let path = [words::path(&change.path)];
            // The policy decides every later gate, so no agent or stranger changes it unseen.
            if change.path == POLICY_PATH.as_bytes()
                && !is_approved
                && let Some(gap) = by_people.gap(change)
            {
                let why = "a change to the policy needs a trusted person's claim, or an approval";
                failures.add("unrecorded", why, path, Cure::Claim);
                unrecorded.push(gap);
            } else if let Some(gap) = by_anyone.gap(change) {
                if self.policy.require.unrecorded == UnrecordedRule::Fail {
                    let why = "no trusted receipt records these edits";
                    failures.add("unrecorded", why, path, Cure::Claim);
                }
                unrecorded.push(gap);
            }
        }
        unrecorded
    }

    /// Who changed which of the paths that differ.
    fn authors(&self, trusted: &Trusted<'_>) -> Vec<Author> {
        let changed: HashSet<&[u8]> = self.branch.changes.iter().map(|it| &*it.path).collect();
        let mut authors = BTreeMap::<_, Author>::new();
        for facts in &trusted.work {
            let author = authors.entry((facts.actor(), facts.delegators.first())).or_default();
            author.actor = words::actor(facts.actor());
            author.delegated_by = facts.delegators.first().map(words::actor);
            author.steps += usize::from(facts.kind == Kind::Step);
            author.claims += usize::from(facts.kind == Kind::Claim);
            author.models.extend(facts.model.clone());
            for change in facts.changes.iter().filter(|it| changed.contains(&*it.path)) {
                author.paths.insert(words::path(&change.path));
            }
        }
        authors.into_values().collect()
    }

    fn reason(&self, failures: &[Failure], unrecorded: &[Change]) -> String {
        let changed = words::counted(self.branch.changes.len(), "changed path");
        if !failures.is_empty() {
            let mut rules: Vec<_> = failures.iter().map(|failure| failure.rule).collect();
            rules.sort_unstable();
            rules.dedup();
            format!(
                "the change fails {}: {}",
                words::counted(rules.len(), "rule"),
                rules.join(", ")
            )
        } else if unrecorded.is_empty() {
            format!("trusted receipts explain {changed}, and every rule is met")
        } else {
            let count = unrecorded.len();
            format!("every rule is met; {count} of {changed} unrecorded, which the policy allows")
        }
    }
}

fn ruling(receipts: &[Assessment], failures: &[Failure]) -> Ruling {
    for worst in [Ruling::Invalid, Ruling::Altered] {
        for receipt in receipts {
            if matches!(&receipt.found, Found::Broken(broken) if broken.ruling == worst) {
                return worst;
            }
        }
    }
    if failures.is_empty() { Ruling::Passed } else { Ruling::Unmet }
}
