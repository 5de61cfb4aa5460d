//! The decision on receipts, for people.

use std::io;

use awr_policy::{Decision, Judged, Role, Ruling, Status};
use indicatif::HumanCount;

use super::PIECE;
use crate::inputs::Origin;
use crate::terminal::{self, BAD, GOOD, NOTE, OPEN, counted};

/// With more counted receipts than this, the rules that they meet would bury those that they fail.
const MAX_IN_FULL: usize = 20;

pub(super) fn print(decision: &Decision<'_>, origins: &[Origin]) -> io::Result<()> {
    let tally = Tally::of(decision);
    let in_full = origins.len() - tally.not_counted <= MAX_IN_FULL;
    let mut text = String::new();
    // What matters most comes last, next to the verdict.
    for counted_ones in [false, true] {
        for (origin, judged) in origins.iter().zip(decision.receipts()) {
            if (judged.status() != Status::NotCounted) == counted_ones {
                text += &describe(origin, judged, in_full);
            }
            if text.len() >= PIECE {
                terminal::print(&text)?;
                text.clear();
            }
        }
    }

    if !origins.is_empty() {
        text += "\n";
    }
    text += &format!("{}{}\n", counted(origins.len(), "receipt"), tally.words());
    if let Some(tree) = decision.tree() {
        text += &format!("tree {tree}\n");
        text += &format!(
            "{NOTE}note:{NOTE:#} this judged one step, and not what else was done to the files; \
             `awr gate --base REF` judges a whole change\n"
        );
    }
    let passed = decision.ruling() == Ruling::Passed;
    let (style, word) = if passed { (GOOD, "PASSED") } else { (BAD, "FAILED") };
    text += &format!("{style}{word}{style:#}: {}\n", decision.reason());
    terminal::print(&text)
}

#[derive(Default)]
struct Tally {
    met: usize,
    unmet: usize,
    not_counted: usize,
    evidence: usize,
    altered: usize,
    invalid: usize,
}

impl Tally {
    fn of(decision: &Decision<'_>) -> Self {
        let mut tally = Self::default();
        for judged in decision.receipts() {
            match judged.status() {
                Status::Invalid => tally.invalid += 1,
                Status::Altered => tally.altered += 1,
                Status::NotCounted => tally.not_counted += 1,
                _ if judged.role() != Some(Role::Work) => tally.evidence += 1,
                Status::Unmet => tally.unmet += 1,
                Status::Met => tally.met += 1,
            }
        }
        tally
    }

    /// Each count that is not zero, after a comma.
    fn words(&self) -> String {
        let mut words = String::new();
        for (count, what) in [
            (self.met, "met"),
            (self.unmet, "unmet"),
            (self.not_counted, "not counted"),
            (self.evidence, "as evidence"),
            (self.altered, "altered"),
            (self.invalid, "invalid"),
        ] {
            if count > 0 {
                words += &format!(", {} {what}", HumanCount(count as u64));
            }
        }
        words
    }
}

fn describe(origin: &Origin, judged: Judged<'_>, in_full: bool) -> String {
    let (style, status) = match (judged.status(), judged.role()) {
        (Status::NotCounted, _) => {
            let why = judged.findings().map(|it| it.reason).next().unwrap_or_default();
            return format!("{origin}: {OPEN}not counted{OPEN:#}: {why}\n");
        }
        (Status::Invalid, _) => (BAD, "INVALID"),
        (Status::Altered, _) => (BAD, "ALTERED"),
        (Status::Unmet, Some(Role::Work)) => (BAD, "UNMET"),
        (Status::Met, Some(Role::Work)) => (GOOD, "meets every rule"),
        (Status::Unmet, Some(Role::Checker)) => (OPEN, "a checker's receipt that cannot serve"),
        (Status::Met, Some(Role::Checker)) => (NOTE, "a checker's receipt, evidence only"),
        (Status::Met | Status::Unmet, _) => (NOTE, "not a step; it counts only with --base"),
    };
    let mut text = format!("{origin}: {style}{status}{style:#}\n");
    for finding in judged.findings().filter(|it| in_full || !it.met) {
        let (style, mark) = if finding.met { (GOOD, "ok") } else { (BAD, "FAIL") };
        text += &format!("  {style}{mark:<4}{style:#}  {:<12}  {}\n", finding.rule, finding.reason);
    }
    text
}
