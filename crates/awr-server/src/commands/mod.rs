//! The command line.

mod export;
mod import;
mod key;
mod roots;
mod sealing_key;
mod serve;
mod terminal;
mod trust;
mod workspace;

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use awr_ledger::{Ledger, Location, Missing};
use clap::{Parser, Subcommand};
use terminal::{counter, note};

/// Validates Agent Work Receipts for anyone, and keeps them in a durable ledger
#[derive(Parser)]
#[command(version)]
pub(crate) struct Cli {
    /// A SQLite file, or a postgres:// URL
    // A plain string, because clap would repeat a URL that it refuses, password and all.
    #[arg(long, global = true, value_name = "PATH_OR_URL", default_value = "awr.db")]
    #[arg(env = "AWR_DATABASE_URL", hide_env_values = true)]
    db: String,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the API and the web pages
    Serve(serve::Args),
    /// Make, list and revoke API keys
    #[command(subcommand)]
    Key(key::Command),
    /// List workspaces and set their quotas
    #[command(subcommand)]
    Workspace(workspace::Command),
    /// Say whose signatures a workspace trusts
    Trust(trust::Args),
    /// List and rotate the keys that seal receipts
    #[command(subcommand)]
    SealingKey(sealing_key::Command),
    /// Write a workspace's receipts to standard output, as JSON Lines
    Export(export::Args),
    /// Read receipts from files or folders into a workspace
    Import(import::Args),
    /// Copy the whole database into a new private file, while servers go on
    Backup {
        /// A SQLite file for SQLite, and SQL for `psql` for PostgreSQL
        file: PathBuf,
    },
}

impl Cli {
    pub(crate) async fn run(self) -> Result<()> {
        let location: Location = self.db.parse()?;
        let missing = match self.command {
            Command::Serve(_) | Command::Import(_) | Command::Key(key::Command::Create { .. }) => {
                Missing::Create
            }
            _ => Missing::Refuse,
        };
        roots::restrict(&location).with_context(|| format!("cannot open {location}"))?;
        let new_file = match &location {
            Location::Sqlite(path) if !path.exists() => std::path::absolute(path).ok(),
            _ => None,
        };
        let ledger = open(&location, missing).await?;
        // A command that was run in the wrong folder must not pass for one on the real ledger.
        if let Some(path) = &new_file
            && !matches!(self.command, Command::Serve(_))
        {
            note(format_args!("made the new database {}; --db names another", path.display()));
        }
        let result = match self.command {
            Command::Serve(args) => serve::run(&ledger, args, new_file).await,
            Command::Key(command) => key::run(&ledger, command).await,
            Command::Workspace(command) => workspace::run(&ledger, command).await,
            Command::Trust(args) => trust::run(&ledger, args).await,
            Command::SealingKey(command) => sealing_key::run(&ledger, command).await,
            Command::Export(args) => export::run(&ledger, args).await,
            Command::Import(args) => import::run(&ledger, args).await,
            Command::Backup { file } => {
                let copied = ledger.back_up(&file).await;
                copied.with_context(|| format!("cannot back up to {}", file.display()))
            }
        };
        ledger.close().await;
        result
    }
}

async fn open(location: &Location, missing: Missing) -> Result<Ledger> {
    let bar = counter("receipts indexed for this release")?;
    let ledger = Ledger::open_with_progress(location, missing, |count| bar.inc(count as u64));
    ledger.await.with_context(|| format!("cannot open {location}"))
}
