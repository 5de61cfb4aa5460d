//! The decision for people.

use std::fmt::Write;
use std::io;

use awr_policy::{Judged, Role, Ruling, Verdict};

use super::{Outcome, PIECE};
use crate::inputs::Origin;
use crate::terminal::{self, BAD, GOOD, NOTE, OPEN, counted};

/// With more counted receipts than this, the rules that they meet would bury those that they fail.
const MAX_IN_FULL: usize = 20;

pub(super) fn print(Outcome { decision, origins, tree, .. }: &Outcome<'_>) -> io::Result<()> {
    let count =
        |wanted: &dyn Fn(Judged<'_>) -> bool| decision.receipts().filter(|it| wanted(*it)).count();
    let stale = count(&|it| it.verdict() == Verdict::NotCounted);
    let in_full = origins.len() - stale <= MAX_IN_FULL;
    let mut text = String::new();
    // What matters most comes last, next to the verdict.
    for listing_stale in [true, false] {
        for (origin, judged) in origins.iter().zip(decision.receipts()) {
            if (judged.verdict() == Verdict::NotCounted) == listing_stale {
                // Writing to a `String` cannot fail.
                let _ = describe(origin, judged, in_full, &mut text);
            }
            if text.len() >= PIECE {
                terminal::print(&text)?;
                text.clear();
            }
        }
    }

    let work = |verdict| count(&|it| it.role() == Some(Role::Work) && it.verdict() == verdict);
    let is_sound = |it: Judged<'_>| matches!(it.verdict(), Verdict::Met | Verdict::Unmet);
    let tallies = [
        (work(Verdict::Met), "met"),
        (work(Verdict::Unmet), "unmet"),
        (stale, "not counted"),
        (count(&|it| it.role() == Some(Role::Checker) && is_sound(it)), "as evidence"),
        (count(&|it| it.verdict() == Verdict::Altered), "altered"),
        (count(&|it| it.verdict() == Verdict::Invalid), "invalid"),
    ];
    let tallies = tallies.into_iter().filter(|(count, _)| *count > 0);
    let tallies: String = tallies
        .map(|(count, what)| format!(", {} {what}", indicatif::HumanCount(count as u64)))
        .collect();
    text.extend((!origins.is_empty()).then_some("\n"));
    text += &format!("{}{tallies}\n", counted(origins.len(), "receipt"));
    text.extend(tree.map(|tree| format!("tree {tree}\n")));
    let passed = decision.ruling() == Ruling::Passed;
    let (style, word) = if passed { (GOOD, "PASSED") } else { (BAD, "FAILED") };
    text += &format!("{style}{word}{style:#}: {}\n", decision.reason());
    if decision.ruling() == Ruling::Unmet && stale > 0 && work(Verdict::Unmet) == 0 {
        text += &format!(
            "{NOTE}help:{NOTE:#} any change to a tracked or unignored file makes another tree; \
             `awr run` records the present one\n"
        );
    }
    terminal::print(&text)
}

fn describe(
    origin: &Origin,
    judged: Judged<'_>,
    in_full: bool,
    text: &mut String,
) -> std::fmt::Result {
    let is_work = judged.role() == Some(Role::Work);
    let (style, verdict) = match judged.verdict() {
        Verdict::NotCounted => {
            let why = judged.findings().map(|it| it.reason).next().unwrap_or_default();
            return writeln!(text, "{origin}: {OPEN}not counted{OPEN:#}: {why}");
        }
        Verdict::Invalid => (BAD, "INVALID"),
        Verdict::Altered => (BAD, "ALTERED"),
        Verdict::Unmet if is_work => (BAD, "UNMET"),
        Verdict::Unmet => (OPEN, "a checker's receipt that cannot serve"),
        Verdict::Met if is_work => (GOOD, "meets every rule"),
        Verdict::Met => (NOTE, "a checker's receipt, evidence only"),
    };
    writeln!(text, "{origin}: {style}{verdict}{style:#}")?;
    for finding in judged.findings().filter(|it| in_full || !it.met) {
        let (style, mark) = if finding.met { (GOOD, "ok") } else { (BAD, "FAIL") };
        writeln!(text, "  {style}{mark:<4}{style:#}  {:<12}  {}", finding.rule, finding.reason)?;
    }
    Ok(())
}
