//! The steps of a change as a sequence: none is withheld, and the last one ends well.

use std::collections::HashSet;

use awr_model::marks::Kind;
use awr_model::schema::shown;

use super::assessment::Facts;
use super::failures::{Cure, Failures};
use super::{Assessment, Branch};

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

pub(super) fn check_dropped(dropped: &[&Facts], failures: &mut Failures<'_>) {
    for facts in dropped {
        if facts.is_denied {
            let why = "its authority is denied; a later commit only deletes the receipt";
            failures.add("authority", why, [facts.name.clone()], Cure::UndoStep);
        }
    }
}

/// Holds the last step to the rules on how work ends. An earlier failure is mended by then.
pub(super) fn check_last(work: &[&Facts], failures: &mut Failures<'_>) {
    let steps = || work.iter().filter(|facts| facts.kind != Kind::Continuation);
    // Clocks differ between machines, so a step that another follows is never the last.
    let followed: HashSet<&str> =
        steps().flat_map(|facts| &facts.predecessors).map(String::as_str).collect();
    // Of two that end together, the one with more faults counts.
    let last = steps().max_by_key(|facts| {
        (!followed.contains(facts.id()), facts.completed_at, facts.unmet_if_last.0.len())
    });
    let Some(last) = last else { return };
    for (rule, why) in &last.unmet_if_last.0 {
        let why = format!("in the last step, {why}");
        failures.add(rule.name(), &why, [last.name.clone()], Cure::FurtherStep);
    }
}
