//! The steps of a change as a sequence: none is withheld, and the last one ends well.

use std::collections::HashSet;

use awr_model::marks::Kind;
use awr_model::schema::shown;

use super::assessment::Facts;
use super::failures::{Cure, Failures};
use super::{Assessment, Branch};
use crate::requirements::Requirements;
use crate::rules::Rule;

/// Each step names the one before it, so taking one out of the middle shows, even if it changed
/// no file.
pub(super) fn check_none_withheld(
    receipts: &[Assessment],
    branch: &Branch,
    failures: &mut Failures<'_>,
) {
    let present: Vec<&Facts> = receipts.iter().filter_map(Assessment::facts).collect();
    let mut known: HashSet<&str> = present.iter().map(|facts| facts.id()).collect();
    known.extend(branch.earlier.iter().map(|work| work.receipt_id.as_str()));
    for facts in present {
        for id in &facts.predecessors {
            if !known.contains(id.as_str()) {
                let why = format!(
                    "a step is withheld: this receipt comes after {}, which is not here",
                    shown(id)
                );
                failures.add("withheld", &why, [facts.name.clone()], Cure::RestoreStep(id.clone()));
            }
        }
    }
}

/// What was done without leave stays done when a later commit deletes its receipt.
pub(super) fn check_dropped(dropped: &[&Facts], failures: &mut Failures<'_>) {
    for facts in dropped {
        for rule in [Rule::Authority, Rule::Actions] {
            if let Some(why) = facts.unmet.reason(rule) {
                let why = format!("{why}; a later commit only deletes the receipt");
                failures.add(rule.name(), &why, [facts.name.clone()], Cure::UndoStep);
            }
        }
    }
}

/// Holds the last step or claim to the rules on how work ends. An earlier failure is mended by then.
pub(super) fn check_last(work: &[&Facts], failures: &mut Failures<'_>) {
    let Some(last) = last_of(work, &[Kind::Step, Kind::Claim]) else { return };
    for (rule, why) in &last.unmet_if_last.0 {
        let why = format!("in the last step, {why}");
        failures.add(rule.name(), &why, [last.name.clone()], Cure::FurtherStep);
    }
}

/// Holds the last step to `claim_level` and `files`. A claim mends neither: it shows them only
/// where there is no step.
pub(super) fn check_result(work: &[&Facts], require: &Requirements, failures: &mut Failures<'_>) {
    let Some(last) = last_of(work, &[Kind::Step]).or_else(|| last_of(work, &[Kind::Claim])) else {
        let why = "no trusted receipt records any work";
        if require.claim_level.is_some() {
            failures.add(Rule::ClaimLevel.name(), why, [], Cure::ShowResult);
        }
        if require.files.is_some() {
            failures.add(Rule::Files.name(), why, [], Cure::ShowResult);
        }
        return;
    };
    for (rule, why) in &last.unmet_as_result.0 {
        let why = format!("in the last step, {why}");
        failures.add(rule.name(), &why, [last.name.clone()], Cure::ShowResult);
    }
}

fn last_of<'a>(work: &[&'a Facts], kinds: &[Kind]) -> Option<&'a Facts> {
    let mut candidates = Vec::new();
    // Clocks differ between machines, so a step that another follows is never the last.
    let mut followed = HashSet::new();
    for &facts in work {
        if kinds.contains(&facts.kind) {
            candidates.push(facts);
            followed.extend(facts.predecessors.iter().map(String::as_str));
        }
    }
    // Of two that end together, the one with more faults counts.
    candidates.into_iter().max_by_key(|facts| {
        let faults = facts.unmet_if_last.0.len() + facts.unmet_as_result.0.len();
        (!followed.contains(facts.id()), facts.completed_at, faults)
    })
}
