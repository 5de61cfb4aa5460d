//! `awr-server workspace`.

use anyhow::Result;
use awr_ledger::{Error, Ledger, Workspace};

use super::terminal::table;

pub(super) const DEFAULT_WORKSPACE: &str = "default";

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// List the workspaces, and how full each is
    List,
    /// Set the most receipts that a workspace may hold
    Quota {
        /// The workspace
        name: String,
        /// A number of receipts, or `none`
        #[arg(value_parser = quota)]
        receipts: Quota,
    },
}

#[derive(Clone)]
pub(super) struct Quota(Option<i64>);

fn quota(text: &str) -> Result<Quota, &'static str> {
    match (text, text.parse()) {
        ("none", _) => Ok(Quota(None)),
        (_, Ok(receipts @ 0..)) => Ok(Quota(Some(receipts))),
        _ => Err("expected a whole number or `none`"),
    }
}

pub(super) async fn run(ledger: &Ledger, command: Command) -> Result<()> {
    if let Command::Quota { name, receipts } = command {
        ledger.set_quota(&existing(ledger, &name).await?, receipts.0).await?;
    }
    let rows = ledger.workspaces().await?.into_iter().map(|(workspace, usage)| {
        let quota = usage.quota.map_or("none".into(), |quota| quota.to_string());
        [workspace.name, workspace.id, usage.receipts.to_string(), quota]
    });
    table(["NAME", "ID", "RECEIPTS", "QUOTA"], rows)
}

pub(super) async fn existing(ledger: &Ledger, name: &str) -> Result<Workspace> {
    match ledger.workspace(name).await {
        Err(Error::NotFound(_)) => {
            anyhow::bail!("there is no workspace {name:?}; see `awr-server workspace list`")
        }
        found => Ok(found?),
    }
}
