//! `awr-server key`.

use std::io::{self, Write as _};

use anyhow::{Context as _, Result};
use awr_ledger::{Ledger, Scope};

use super::{DEFAULT_WORKSPACE, note, table};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Make a key and print it, for the only time
    Create {
        /// Its workspace, which is made if it is new
        #[arg(long, value_name = "NAME", default_value = DEFAULT_WORKSPACE)]
        workspace: String,
        /// A further right: gateway:drive, to record run receipts
        #[arg(long)]
        scope: Vec<Scope>,
    },
    /// List the keys, without their secrets
    List,
    /// Revoke a key and end its sessions
    Revoke {
        /// The id that `key list` shows, or the key itself
        id: String,
    },
}

pub(super) async fn run(ledger: &Ledger, command: Command) -> Result<()> {
    match command {
        Command::Create { workspace, scope } => {
            let (workspace, new) = ledger.ensure_workspace(&workspace).await?;
            if new {
                note(format_args!("made the workspace {:?}", workspace.name));
            }
            let key = ledger.create_key(&workspace, &scope).await?;
            Ok(writeln!(io::stdout(), "{key}")?)
        }
        Command::List => {
            let rows = ledger.keys().await?.into_iter().map(|key| {
                let state = key.revoked_at.map_or("active".into(), |at| format!("revoked {at}"));
                let scopes = if key.scopes.is_empty() { "-".into() } else { key.scopes };
                [key.id, key.hint + "…", key.workspace, scopes, key.created_at.to_string(), state]
            });
            table(["ID", "KEY", "WORKSPACE", "SCOPES", "CREATED", "STATE"], rows)
        }
        Command::Revoke { id } => {
            ledger
                .revoke_key(id.trim())
                .await
                .context("cannot revoke; see `awr-server key list`")?;
            note("revoked");
            Ok(())
        }
    }
}
