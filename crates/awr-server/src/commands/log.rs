//! `awr-server log`.

use std::io::{self, Write as _};

use anyhow::Result;
use awr_ledger::Ledger;

use super::terminal::{counter, note, table};
use super::workspace::{DEFAULT_WORKSPACE, existing};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The workspace
    #[arg(long, global = true, value_name = "NAME", default_value = DEFAULT_WORKSPACE)]
    workspace: String,
    #[command(subcommand)]
    pub(super) command: Command,
}

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Print the key that auditors and witnesses pin
    Key,
    /// Print the newest signed checkpoint
    Checkpoint,
    /// List every workspace's log, and how far witnesses have followed it
    List,
    /// End the log for good, and start a successor with a new key, after data or its key was lost
    Restart,
}

pub(super) async fn run(ledger: &Ledger, args: Args) -> Result<()> {
    let workspace = existing(ledger, &args.workspace);
    let mut out = io::stdout();
    match args.command {
        Command::Key => writeln!(out, "{}", ledger.log(&workspace.await?).await?.key)?,
        Command::Checkpoint => write!(out, "{}", ledger.log(&workspace.await?).await?.checkpoint)?,
        Command::List => list(ledger).await?,
        Command::Restart => {
            let (workspace, bar) = (workspace.await?, counter("receipts logged again")?);
            let log = ledger.restart_log(&workspace, |count| bar.inc(count as u64)).await?;
            bar.finish_and_clear();
            note(
                "the workspace has a new log; give this key to its auditors and witnesses, and tell them why",
            );
            writeln!(out, "{}", log.key)?;
        }
    }
    Ok(())
}

async fn list(ledger: &Ledger) -> Result<()> {
    let mut rows = Vec::new();
    for (workspace, _) in ledger.workspaces().await? {
        // It halts a log that was restored. Any other fault is for the commands that sign to tell.
        let _ = ledger.check_log(&workspace).await;
        let log = ledger.log(&workspace).await?;
        let witnessed = log.witnessed.as_ref().map(|it| it.unverified().size.to_string());
        rows.push([
            workspace.name,
            log.key.origin().into(),
            log.size().to_string(),
            witnessed.unwrap_or("none".into()),
            log.halted.map_or("open".into(), |evidence| format!("halted: {evidence}")),
        ]);
    }
    table(["WORKSPACE", "ORIGIN", "ENTRIES", "WITNESSED", "STATE"], rows.into_iter())
}
