//! Required checks: matching checkers' receipts to the work that they review.

use std::collections::HashMap;
use std::fmt;

use awr_model::jcs::Printable;
use awr_model::receipt::ActorId;
use awr_model::{ClaimLevel, Digest};

use crate::requirements::Check;
use crate::rules::{Reason, Rule, either};
use crate::signers::KeyNumber;
use crate::{Assessment, Policy, Role, Signers, marks};

/// What ties a receipt to others.
#[derive(Debug)]
pub(crate) struct Ties {
    pub(crate) actor: ActorId,
    /// The trusted keys that signed it.
    pub(crate) keys: Vec<KeyNumber>,
    pub(crate) tree: Option<Digest>,
    pub(crate) arguments: Option<Digest>,
    pub(crate) in_subfolder: bool,
    pub(crate) reviews: Vec<Digest>,
}

/// Why a checker's receipt does not serve. A later one came closer, and is the one to report.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Miss<'a> {
    NoChecker,
    OtherCommand,
    OtherTree,
    Subfolder,
    OtherActor,
    FailsRule(&'static str, &'a str),
    SelfCheck,
}

/// Adds to each work receipt the checks that it lacks.
pub(crate) fn apply(policy: &Policy, assessments: &mut [Assessment]) {
    let lacks = lacks(policy, assessments);
    let (checks, level) = (&policy.require.check, policy.require.claim_level);
    let needs_one = level.is_some_and(|level| level.0 >= ClaimLevel::Checked);
    for work in assessments.iter_mut().filter(|it| is_counted_work(it)) {
        let lacking = match work.content_hash.and_then(|hash| lacks.get(&hash)) {
            Some(lacking) => lacking.clone(),
            None => unmet(checks, |_| Err(Miss::NoChecker)),
        };
        if needs_one && lacking.len() == checks.len() {
            let why = if checks.is_empty() {
                "this level needs an independent check, and the policy has no [[require.check]]"
            } else {
                "this level needs an independent check: a verifier's name is only typed text"
            };
            // A level that is too low was noted earlier, and stays the reason.
            work.unmet.push((Rule::ClaimLevel, why.into()));
        }
        work.unmet.extend(lacking);
    }
}

fn is_counted_work(assessment: &Assessment) -> bool {
    assessment.role == Some(Role::Work) && assessment.early.is_none()
}

/// The unmet checks of each piece of work that was reviewed at all.
fn lacks(policy: &Policy, assessments: &[Assessment]) -> HashMap<Digest, Vec<(Rule, Reason)>> {
    let mut checkers = HashMap::<Digest, Vec<_>>::new();
    for checker in assessments {
        let Some(ties) = checker.ties.as_deref() else { continue };
        ties.reviews
            .iter()
            .for_each(|hash| checkers.entry(*hash).or_default().push((checker, ties)));
    }
    // The hash covers the actor and the tree, so one answer serves every copy of a receipt.
    let answer = |work: &Assessment| {
        let (hash, work) = work.content_hash.zip(work.ties.as_deref())?;
        let checkers = checkers.remove(&hash)?;
        let lacking = unmet(&policy.require.check, |check| {
            let arguments = marks::arguments(&check.command);
            let misses = checkers.iter().map(|&(checker, ties)| match ties.arguments {
                Some(ran) if ran == arguments => check.miss(work, checker, ties, &policy.signers),
                _ => Some(Miss::OtherCommand),
            });
            let misses: Option<Vec<_>> = misses.collect();
            misses.and_then(|misses| misses.into_iter().max()).map_or(Ok(()), Err)
        });
        Some((hash, lacking))
    };
    assessments.iter().filter(|it| is_counted_work(it)).filter_map(answer).collect()
}

fn unmet<'a>(
    checks: &[Check],
    judge: impl Fn(&Check) -> Result<(), Miss<'a>>,
) -> Vec<(Rule, Reason)> {
    let failure = |(index, check): (usize, &Check)| {
        let why = match judge(check).err()? {
            Miss::NoChecker => "no checker's receipt reviews this content hash",
            Miss::OtherCommand => "its checker ran another command",
            Miss::OtherTree => "its checker did not run on the same tree",
            Miss::Subfolder => "its checker ran in a subfolder, not at the top of the tree",
            Miss::OtherActor => "its checker is someone else",
            Miss::FailsRule(rule, why) => &format!("its checker's receipt fails {rule}: {why}"),
            Miss::SelfCheck => "a self-check: the checker's key also speaks for the work's actor",
        };
        Some((Rule::Check(index), format!("{check}: {why}").into()))
    };
    checks.iter().enumerate().filter_map(failure).collect()
}

impl Check {
    /// Why `checker`, which ran this command, does not serve for `work`.
    fn miss<'a>(
        &self,
        work: &Ties,
        checker: &'a Assessment,
        ties: &Ties,
        signers: &Signers,
    ) -> Option<Miss<'a>> {
        if work.tree.is_none() || ties.tree != work.tree {
            Some(Miss::OtherTree)
        } else if ties.in_subfolder {
            Some(Miss::Subfolder)
        } else if let Some((rule, why)) = checker.unmet.first() {
            Some(Miss::FailsRule(rule.name(), why))
        } else if ties.keys.iter().all(|key| signers.ever_speaks_for(*key, &work.actor)) {
            Some(Miss::SelfCheck)
        } else {
            (!self.by.contains(&ties.actor)).then_some(Miss::OtherActor)
        }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` by {}", Printable::new(&self.command.join(" ")).clip(120), either(&self.by))
    }
}
