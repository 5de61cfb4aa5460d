//! The decision on a change, as a pull request's comment. The verdict comes first.

use awr_policy::Ruling;
use awr_policy::change::{Decision, Failure};
use awr_report::markdown_text as text;

use super::{OpenChange, wording};
use crate::terminal::counted;

/// GitHub refuses a comment of more than 65,536 characters. Lists are cut until it fits.
const MAX_BYTES: usize = 60_000;
const LIST_LENGTHS: [usize; 5] = [100, 30, 10, 3, 1];

pub(super) fn write(change: &OpenChange, decision: &Decision) -> String {
    let mut comment = String::new();
    for most in LIST_LENGTHS {
        comment = write_with(change, decision, most);
        if comment.len() <= MAX_BYTES {
            break;
        }
    }
    comment
}

/// The comment, with no list longer than `most`.
fn write_with(change: &OpenChange, decision: &Decision, most: usize) -> String {
    let verdict = if decision.ruling == Ruling::Passed { "✅ Passed" } else { "❌ Failed" };
    let mut out = format!("## {verdict}: {}\n", text(&decision.reason));
    for failure in decision.failures.iter().take(most) {
        out += &describe(failure, most);
    }
    if decision.failures.len() > most {
        out += &format!("\nAnd {}.\n", counted(decision.failures.len() - most, "more failure"));
    }

    if !decision.authors.is_empty() || !decision.unrecorded.is_empty() {
        out += "\n### Who changed what\n\n| Who | How | Files |\n|---|---|---|\n";
    }
    for author in decision.authors.iter().take(most) {
        let (who, how) = (text(&wording::who(author)), text(&wording::how(author)));
        out += &format!("| {who} | {how} | {} |\n", paths(author.paths.iter(), most));
    }
    if decision.authors.len() > most {
        out += &format!("| and {} more | | |\n", decision.authors.len() - most);
    }
    if !decision.unrecorded.is_empty() {
        let files = paths(decision.unrecorded_paths().iter(), most);
        out += &format!("| ⚠️ Unknown | unrecorded | {files} |\n");
    }

    let mut checks = Vec::new();
    for check in &decision.checks {
        let (command, result) = wording::check(check);
        checks.push(format!("{} {}", code(&command), text(&result)));
    }
    let approvals: Vec<_> = decision.approvals.iter().map(|it| text(&wording::word(it))).collect();
    out += &format!("\n**Checks:** {}\n", list(checks, "none required", most));
    out += &format!("\n**Approvals:** {}\n", list(approvals, "none", most));
    out += &format!("\n**Cost:** {}\n", text(&wording::cost(&decision.cost)));
    out + &format!(
        "\n_{} and {} since {:.10}, judged by {}._\n",
        counted(decision.changed, "changed path"),
        counted(decision.receipts.len(), "new receipt"),
        change.branch.merge_base,
        text(&change.policy_name),
    )
}

fn describe(failure: &Failure, most: usize) -> String {
    let mut out = format!("\n**{}:** {}\n", text(failure.rule), text(&failure.reason));
    if !failure.paths.is_empty() {
        out += &format!("\n{}\n", paths(failure.paths.iter(), most));
    }
    out + &format!("\n{}: {}\n", text(&failure.advice), code(&failure.command))
}

fn paths<'a>(all: impl ExactSizeIterator<Item = &'a String>, most: usize) -> String {
    wording::some_of(all.map(|path| code(path)), most)
}

fn list(items: Vec<String>, if_none: &str, most: usize) -> String {
    if items.is_empty() { if_none.into() } else { wording::some_of(items.into_iter(), most) }
}

/// Printable `words` as code, unless they would end the code or a table's cell.
fn code(words: &str) -> String {
    if words.contains(['`', '|']) || words.trim() != words {
        text(words)
    } else {
        format!("`{words}`")
    }
}
