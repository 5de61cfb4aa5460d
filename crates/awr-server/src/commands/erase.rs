//! `awr-server erase`.

use std::collections::BTreeSet;
use std::io::{self, Write as _};

use anyhow::{Context as _, Result, ensure};
use awr_ledger::{Error, Ledger};
use awr_model::jcs::Printable;

use super::terminal::note;
use super::workspace::{DEFAULT_WORKSPACE, existing};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The ledger's id of each receipt, or its own receipt_id if it has no other revision
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
    /// The workspace
    #[arg(long, value_name = "NAME", default_value = DEFAULT_WORKSPACE)]
    workspace: String,
    /// Why. Every reader of the workspace can see it, for good, so it must not repeat the secret
    #[arg(long, value_name = "TEXT")]
    reason: String,
}

pub(super) async fn run(ledger: &Ledger, args: Args) -> Result<()> {
    let workspace = existing(ledger, &args.workspace).await?;
    let (mut gone, mut revisions, mut failures) = (BTreeSet::new(), BTreeSet::new(), 0);
    let mut report = String::new();
    for id in &args.ids {
        match ledger.erase(&workspace, id, &args.reason).await {
            Ok(erased) => {
                for erasure in erased.erasures {
                    let (own_id, index) = (erasure.receipt_id, erasure.index);
                    let asked = if own_id == *id { String::new() } else { format!(" ({id:?})") };
                    report +=
                        &format!("erased {own_id}{asked}; entry {index} of the log says so\n");
                    gone.insert(own_id);
                }
                revisions.extend(erased.other_revisions);
            }
            Err(Error::Erased(erasure)) => {
                report += &format!("{} was erased already\n", erasure.receipt_id);
                gone.insert(erasure.receipt_id);
            }
            Err(error) => {
                let error = anyhow::Error::new(error);
                note(format_args!("cannot erase {}: {error:#}", Printable::new(id).clip(80)));
                failures += 1;
            }
        }
    }
    if let Some(id) = gone.first() {
        ledger.scrub().await.with_context(|| {
            format!("the receipt is gone, but the database's files may still hold its bytes; run this again with the id {id}")
        })?;
    }
    io::stdout().write_all(report.as_bytes())?;
    for id in revisions.difference(&gone) {
        note(format_args!(
            "warning: {id} is another revision of the same work, and was not erased"
        ));
    }
    ensure!(failures == 0, "not every receipt was erased");
    Ok(())
}
