//! The required checks of a change: which have passed on its tree, and for whom.

use awr_model::Digest;
use awr_model::receipt::ActorId;

use super::assessment::Facts;
use super::failures::{Cure, Failures};
use super::{CheckResult, Trusted};
use crate::checks::{Shortfall, Subject};
use crate::{Policy, rules, words};

/// Looks for a passing run of each required check on `tree`, and fails the change where none is.
pub(super) fn results(
    policy: &Policy,
    tree: Option<Digest>,
    trusted: &Trusted<'_>,
    dropped: &[&Facts],
    failures: &mut Failures<'_>,
) -> Vec<CheckResult> {
    let require = &policy.require;
    let work = trusted.work.iter().chain(dropped.iter().filter(|it| it.is_work()));
    let mut authors: Vec<ActorId> = work.map(|it| it.actor().clone()).collect();
    authors.sort();
    authors.dedup();
    let subject = Subject { tree, authors: &authors };
    let mut in_order = trusted.all.clone();
    for facts in dropped {
        if facts.run.as_ref().is_some_and(|run| run.unmet.is_some()) {
            in_order.push(facts);
        }
    }
    in_order.sort_by_key(|facts| facts.completed_at);
    let runs: Vec<_> = in_order.iter().filter_map(|facts| facts.run.as_ref()).collect();
    let mut results = Vec::new();
    for check in &require.check {
        // A pass counts only if the command has not failed on this tree since.
        let failed = runs.iter().rposition(|run| check.failed_in(run, &subject));
        let since = runs[failed.unwrap_or(0)..].iter().copied();
        let found = check.find(&subject, since, &policy.signers);
        if let Err(shortfall) = found {
            let why = match shortfall {
                Shortfall::NoChecker => format!("{check}: nobody trusted has run it"),
                _ => format!("{check}: {shortfall}"),
            };
            let cure = Cure::Check(check.command.clone(), words::either(&check.by));
            failures.add("check", &why, [], cure);
        }
        results.push(CheckResult {
            command: check.command.clone(),
            passed_by: found.ok().map(|run| words::actor(&run.actor)),
            in_place: found.is_ok_and(|run| run.in_place),
        });
    }
    if require.level_needs_check() && results.iter().all(|it| it.passed_by.is_none()) {
        let why = rules::unchecked_level(require);
        failures.add("claim_level", &why, [], Cure::EditPolicy);
    }
    results
}
