//! Many receipts, streamed: each failure in brief, then a summary.

use awr_log::Answer;
use awr_model::archive::Place;
use awr_model::{Validation, Verification, Verifier};

use super::summary::{Marks, Summary};
use super::{Args, rows};
use crate::Located;
use crate::exit::{Exit, Failure};
use crate::faults;
use crate::inputs::{Origin, Progress};
use crate::terminal::{self, BAD, Layout, OPEN, counted};

/// The issues shown for each receipt, without `--all-issues`.
const BRIEF_ISSUES: usize = 3;

pub(super) fn run(args: &Args, verifier: &Verifier) -> Result<Exit, Failure> {
    let progress =
        if args.json || args.quiet { Progress::hidden() } else { args.inputs.progress() };
    let mut summary = Summary::default();
    let each = |origin: &Origin, verification: &Verification<'_>| {
        let answer = args.answer(origin, verification);
        let text = match (args.json, Exit::from(answer.receipt.exit_code)) {
            (true, _) if args.shows(&answer) => {
                terminal::json(&Located::new(origin, &answer), Layout::OneLine)
            }
            (true, _) | (_, Exit::Success) => String::new(),
            (false, _) => failure(origin, &answer, args.all_issues),
        };
        (Marks::of(&answer), text)
    };
    let streamed = args.inputs.verify(verifier, &progress, each, |results| {
        let mut text = String::new();
        for (marks, one) in results {
            summary.add(&marks);
            text += &one;
        }
        match (text.is_empty(), args.json) {
            (true, _) => Ok(()),
            (false, true) => terminal::print_exactly(text.as_bytes()),
            (false, false) => progress.suspend(|| terminal::print(&text)),
        }
    });
    drop(progress);
    match streamed {
        Ok(passed_over) => summary.passed_over = passed_over,
        Err(error) => return Failure::output(error).at_least(summary.exit()),
    }
    if summary.is_empty() {
        return Err(summary.passed_over.nothing_found());
    }
    if args.json && !args.quiet {
        summary.passed_over.note();
    }
    if !args.json
        && !args.quiet
        && let Err(error) = terminal::print(&summary.to_string())
    {
        return Failure::output(error).at_least(summary.exit());
    }
    Ok(summary.exit())
}

fn failure(origin: &Origin, answer: &Answer<'_>, all_issues: bool) -> String {
    let verification = answer.receipt.verification;
    let mut text = match verification.validation() {
        Validation::Unreadable(error) => format!("{origin}: {BAD}UNREADABLE{BAD:#}\n  {error}\n"),
        Validation::Invalid(issues) => {
            let mut text = format!("{origin}: {BAD}INVALID{BAD:#}\n");
            let shown =
                issues.listed().iter().take(if all_issues { usize::MAX } else { BRIEF_ISSUES });
            let more = issues.count() - shown.len();
            text.extend(shown.map(|issue| format!("  {issue}\n")));
            text.extend((more > 0).then(|| format!("  … and {}\n", counted(more, "more issue"))));
            text
        }
        Validation::Valid(_) => {
            let unmet = Exit::from(answer.receipt.exit_code) == Exit::Unmet;
            let mut text =
                format!("{origin}: {BAD}{}{BAD:#}\n", if unmet { "NOT PROVEN" } else { "FAILED" });
            let causes = rows::all(answer)
                .into_iter()
                .filter(|row| row.style == if unmet { OPEN } else { BAD })
                .filter(|row| answer.receipt.spans_given || row.topic != "trace");
            text.extend(causes.map(|row| row.to_string()));
            text
        }
    };
    let whole_file = !matches!(origin.place, Some(Place::Line(2..) | Place::Index(_)));
    text.extend(
        faults::batch_help(verification).filter(|_| whole_file).map(|help| format!("  {help}\n")),
    );
    text
}
