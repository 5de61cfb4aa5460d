//! The decision on a change, for a terminal. The verdict comes last, where the eye ends up.

use awr_model::jcs::Printable;
use awr_policy::Ruling;
use awr_policy::change::{Decision, Failure};

use super::{OpenChange, wording};
use crate::terminal::{BAD, GOOD, NOTE, OPEN, counted};

/// How many of an author's paths are named, and how many of a failure's. `--json` has all.
const AUTHOR_PATHS: usize = 5;
const FAILURE_PATHS: usize = 50;

pub(super) fn write(change: &OpenChange, decision: &Decision) -> String {
    let (base, merge_base) = (Printable::new(&change.branch.base), &change.branch.merge_base);
    let changed = counted(decision.changed, "path");
    let receipts = counted(decision.receipts.len(), "new receipt");
    let mut text =
        row("change", &format!("{changed} and {receipts} since {base} ({merge_base:.10})"));
    text += &row("policy", &change.policy_name);
    for author in &decision.authors {
        let mut line = format!("{} ({})", wording::who(author), wording::how(author));
        if !author.paths.is_empty() {
            line += ": ";
            line += &wording::some_of(author.paths.iter().cloned(), AUTHOR_PATHS);
        }
        text += &row("work", &line);
    }
    // A failure names them below; where the policy allows them, only this does.
    if !decision.unrecorded.is_empty()
        && !decision.failures.iter().any(|it| it.rule == "unrecorded")
    {
        let paths = wording::some_of(decision.unrecorded_paths().into_iter(), FAILURE_PATHS);
        text += &format!("{OPEN}unrecorded{OPEN:#}  {paths}\n");
    }
    for check in &decision.checks {
        let (command, result) = wording::check(check);
        text += &row("check", &format!("`{command}` {result}"));
    }
    for word in &decision.approvals {
        text += &row("approval", &wording::word(word));
    }
    text += &row("cost", &wording::cost(&decision.cost));

    for failure in &decision.failures {
        text += &describe(failure);
    }
    let passed = decision.ruling == Ruling::Passed;
    let (style, word) = if passed { (GOOD, "PASSED") } else { (BAD, "FAILED") };
    text + &format!("\n{style}{word}{style:#}: {}\n", decision.reason)
}

fn row(topic: &str, detail: &str) -> String {
    format!("{topic:<10}  {detail}\n")
}

fn describe(failure: &Failure) -> String {
    let mut text = format!("\n{BAD}FAIL{BAD:#} {}: {}\n", failure.rule, failure.reason);
    if !failure.paths.is_empty() {
        text += &format!("  {}\n", wording::some_of(failure.paths.iter().cloned(), FAILURE_PATHS));
    }
    text + &format!("  {NOTE}help:{NOTE:#} {}:\n    {}\n", failure.advice, failure.command)
}
