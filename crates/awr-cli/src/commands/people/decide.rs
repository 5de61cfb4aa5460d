//! `awr approve` and `awr reject`.

use std::path::Path;
use std::time::SystemTime;

use awr_model::marks::{self, Kind};
use awr_model::receipt::{Acceptance, AcceptanceStatus, Evidence, Lineage, Outcome, OutcomeStatus};
use awr_model::schema::is_blank;
use awr_model::{Standing, Time};
use awr_policy::change::Decision;

use super::{Common, begin};
use crate::commands::gate::OpenChange;
use crate::exit::{Exit, Failure};
use crate::inputs::Inputs;
use crate::output;
use crate::terminal::{counted, path_text};

/// The most characters of a reason or an intent.
const MAX_SENTENCE: usize = 2000;
/// The most steps that one word links to. The change's digest is what binds it.
const MAX_LINKED_STEPS: usize = 400;

#[derive(clap::Args)]
#[command(after_help = "Example, on the branch:\n  git fetch && awr approve --base origin/main")]
pub(crate) struct Approve {
    #[command(flatten)]
    common: Common,

    /// Anything to say with it
    #[arg(long, value_name = "TEXT", value_parser = sentence)]
    reason: Option<String>,
}

#[derive(clap::Args)]
#[command(
    after_help = "Example, on the branch:\n  awr reject --base origin/main --reason 'No tests'"
)]
pub(crate) struct Reject {
    #[command(flatten)]
    common: Common,

    /// What is wrong with the change
    #[arg(long, value_name = "TEXT", value_parser = sentence)]
    reason: String,
}

pub(super) fn sentence(text: &str) -> Result<String, String> {
    if text.chars().all(is_blank) || text.chars().count() > MAX_SENTENCE {
        return Err(format!("expected some words, of at most {MAX_SENTENCE} characters"));
    }
    Ok(text.into())
}

pub(crate) fn approve(args: &Approve) -> Result<Exit, Failure> {
    decide(&args.common, AcceptanceStatus::Accepted, args.reason.as_deref())
}

pub(crate) fn reject(args: &Reject) -> Result<Exit, Failure> {
    decide(&args.common, AcceptanceStatus::Rejected, Some(&args.reason))
}

fn decide(
    common: &Common,
    status: AcceptanceStatus,
    reason: Option<&str>,
) -> Result<Exit, Failure> {
    let (change, person) = common.open()?;
    let decision = change.judge(None)?;
    if decision.changed == 0 {
        return Err(Failure::new(Exit::Usage, "nothing but receipts differs from the base")
            .help("check out the change first"));
    }

    let (action, verb) = match status {
        AcceptanceStatus::Accepted => ("change.approve", "Approve"),
        _ => ("change.reject", "Reject"),
    };
    let (now, paths) = (SystemTime::now(), counted(decision.changed, "path"));
    let summary = format!("{verb} a change to {paths}");
    let mut acceptance =
        Acceptance::new(status).actor(person.actor.clone()).occurred_at(Time::from(now));
    acceptance.notes = reason.map(String::from);
    let about = Evidence::new("change", marks::CHANGE, format!("The change: {paths}."), now);
    let receipt = begin(&person, action, &summary, now)
        .evidence(about.digest(decision.change))
        .outcome(
            Outcome::new(OutcomeStatus::Succeeded, format!("The change is {status}."))
                .acceptance(acceptance),
        )
        .lineage(links_to_steps(&decision))
        .draft(now);

    if !common.quiet {
        output::note(format_args!("{} has {status} a change to {paths}", person.actor.printable()));
    }
    let path = common.save(&change, &person, receipt, &[])?;
    note_if_not_counted(&change, &path)?;
    note_uncommitted(&change);
    Ok(Exit::Success)
}

/// Lets a ledger show the word beside the work that it is about.
fn links_to_steps(decision: &Decision) -> Lineage {
    let mut edges = Vec::new();
    for listed in &decision.receipts {
        if let (Some(Kind::Step | Kind::Claim), Standing::Trusted) = (listed.kind, listed.verdict)
            && let (Some(id), Some(hash)) = (&listed.receipt_id, listed.content_hash)
        {
            let mut edge = marks::edge(marks::DECIDES_ON, id);
            edge.r#ref.digest = Some(hash.into());
            edges.push(edge);
        }
    }
    edges.truncate(MAX_LINKED_STEPS);
    Lineage::new().references(edges)
}

/// Asks the gate about the word in the file at `path`, so that the person hears of it now.
fn note_if_not_counted(change: &OpenChange, path: &Path) -> Result<(), Failure> {
    let decision = change.judge(Some(&Inputs::new(vec![path.into()], false, None)))?;
    for word in decision.approvals.iter().filter(|word| word.file == path_text(path)) {
        if let Some(why) = word.not_counted {
            output::note(format_args!("the gate will not count it ({why})"));
        }
    }
    Ok(())
}

/// A stray file in the reviewer's checkout would make their word one on another change.
fn note_uncommitted(change: &OpenChange) {
    let Ok(since_head) = change.repository.compare("HEAD") else { return };
    if let Some(first) = since_head.changes.first() {
        output::note(format_args!(
            "that includes {} not yet committed, such as {}; it counts only for a commit with exactly these files",
            counted(since_head.changes.len(), "path"),
            path_text(String::from_utf8_lossy(&first.path).as_ref().as_ref()),
        ));
    }
}
