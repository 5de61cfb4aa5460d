//! `awr-server sealing-key`.

use anyhow::Result;
use awr_ledger::Ledger;

use super::terminal::table;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// List the current key and the retired ones
    List,
    /// Seal with a new key from now on; earlier seals stay verifiable
    Rotate,
}

pub(super) async fn run(ledger: &Ledger, command: Command) -> Result<()> {
    if let Command::Rotate = command {
        ledger.rotate_sealing_key().await?;
    }
    let rows = ledger.sealing_keys().await?.into_iter().map(|key| {
        let state = if key.retired { "retired" } else { "current" };
        [key.id, key.created_at.to_string(), state.into()]
    });
    table(["ID", "CREATED", "STATE"], rows)
}
