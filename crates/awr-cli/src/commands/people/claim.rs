//! `awr claim`.

use std::time::SystemTime;

use awr_model::receipt::{Evidence, Outcome, OutcomeStatus};
use awr_model::{Receipt, Standing, changes, marks};
use awr_policy::change::Decision;

use super::{Common, begin};
use crate::exit::{Exit, Failure};
use crate::output;
use crate::store::Store;
use crate::terminal::counted;

/// A person should see what they sign, but not thousands of lines of it.
const PATHS_SHOWN: usize = 50;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  awr claim --base main && git add .awr")]
pub(crate) struct Args {
    #[command(flatten)]
    common: Common,

    /// What the edits are for
    #[arg(long, value_name = "TEXT", value_parser = super::decide::sentence)]
    intent: Option<String>,
}

pub(crate) fn run(args: &Args) -> Result<Exit, Failure> {
    let (change, person) = args.common.open()?;
    let decision = change.judge(None)?;
    if decision.unrecorded.is_empty() {
        output::note("there is nothing to claim: no changed path is unrecorded");
        return Ok(Exit::Success);
    }

    let (now, paths) = (SystemTime::now(), counted(decision.unrecorded.len(), "path"));
    let summary = format!("Claim {paths} as their own work");
    let mut receipt = begin(&person, marks::CLAIM_ACTION, &summary, now)
        .evidence(Evidence::new("changes", changes::EXTENSION, format!("{paths} changed."), now))
        .outcome(Outcome::new(OutcomeStatus::Succeeded, format!("Claimed {paths}.")))
        .draft(now);
    if let Some(intent) = &args.intent {
        receipt.intent.summary.clone_from(intent);
    }
    let branch = change.repository.branch().map_err(|error| Failure::new(Exit::Usage, error))?;
    Store::of(&change.repository).link(&mut receipt, branch.as_deref());
    follow_only_trusted(&mut receipt, &decision);

    if !args.common.quiet {
        let mut listed = decision.unrecorded_paths();
        if listed.len() > PATHS_SHOWN {
            listed.splice(PATHS_SHOWN.., [format!("and {} more", listed.len() - PATHS_SHOWN)]);
        }
        let who = person.actor.printable();
        output::note(format_args!("{who} claims {paths}:\n  {}", listed.join("\n  ")));
    }
    args.common.save(&change, &person, receipt, &decision.unrecorded)?;
    Ok(Exit::Success)
}

/// A claim takes over the paths of an untrusted receipt, which must then be free to go.
fn follow_only_trusted(receipt: &mut Receipt, decision: &Decision) {
    for listed in decision.receipts.iter().filter(|it| it.verdict != Standing::Trusted) {
        receipt
            .lineage
            .references
            .retain(|edge| Some(&edge.r#ref.id) != listed.receipt_id.as_ref());
    }
}
