//! The command line.

mod erase;
mod export;
mod import;
mod key;
mod log;
mod log_settings;
mod roots;
mod sealing_key;
mod serve;
mod terminal;
mod trust;
mod workspace;

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use awr_ledger::{Ledger, Location, LogOptions, Missing};
use clap::{Parser, Subcommand};
use log_settings::LogSettings;
use terminal::{counter, note};

const BY_JOB: &str = "\
Start:
  awr-server serve
  awr-server key create --role upload --name ci
  awr-server trust set .awr/policy.toml
Keep the data safe:
  awr-server backup copy.db
  awr-server export > receipts.jsonl
Answer an auditor:
  awr-server log key
  awr-server erase ID --reason 'It held a password'";

/// Host a team's Agent Work Receipts in a ledger, with an HTTP API and web pages
#[derive(Parser)]
#[command(version, after_help = BY_JOB)]
pub(crate) struct Cli {
    /// A SQLite file, or a postgres:// URL
    // A plain string, because clap would repeat a URL that it refuses, password and all.
    #[arg(long, global = true, value_name = "PATH_OR_URL", default_value = "awr.db")]
    #[arg(env = "AWR_DATABASE_URL", hide_env_values = true)]
    db: String,
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    log: LogSettings,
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
    /// List and rotate the server's own key, which signs each receipt that it takes in
    #[command(subcommand)]
    SealingKey(sealing_key::Command),
    /// Show the key and the state of a workspace's append-only log
    Log(log::Args),
    /// Remove a receipt's content for good, and log that it was removed
    Erase(erase::Args),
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

impl Command {
    /// Whether it adds to a log, or says whether one can be added to.
    fn signs(&self) -> bool {
        match self {
            Self::Serve(_) | Self::Import(_) | Self::Erase(_) => true,
            Self::Log(args) => matches!(args.command, log::Command::List | log::Command::Restart),
            _ => false,
        }
    }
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
        let signs = self.command.signs();
        let options = self.log.options(&location, signs)?;
        let lacks_checkpoints =
            options.checkpoints.is_none() && matches!(location, Location::Postgres(_));
        let mut witnesses = if signs { self.log.witnesses()? } else { None };
        let ledger = open(&location, missing, options).await?;
        // A command that was run in the wrong folder must not pass for one on the real ledger.
        if let Some(path) = &new_file
            && !matches!(self.command, Command::Serve(_))
        {
            note(format_args!("made the new database {}; --db names another", path.display()));
        }
        // A witness may know that the database was restored. `serve` asks once it can report.
        if let Some(witnesses) = &mut witnesses
            && matches!(self.command, Command::Import(_) | Command::Erase(_))
        {
            witnesses.round(&ledger).await?;
        }
        let result = match self.command {
            Command::Serve(args) => {
                let start = serve::Start { new_file, lacks_checkpoints, witnesses };
                serve::run(&ledger, args, start).await
            }
            Command::Log(args) => log::run(&ledger, args).await,
            Command::Erase(args) => erase::run(&ledger, args).await,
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

async fn open(location: &Location, missing: Missing, options: LogOptions) -> Result<Ledger> {
    let bar = counter("receipts indexed or logged for this release")?;
    let ledger = Ledger::open_with(location, missing, options, |count| bar.inc(count as u64));
    ledger.await.with_context(|| format!("cannot open {location}"))
}
