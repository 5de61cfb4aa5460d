//! The command line.

mod export;
mod import;
mod key;
mod sealing_key;
mod serve;
mod workspace;

use std::io::{self, Write as _};

use anyhow::{Context as _, Result};
use awr_ledger::{Error, Ledger, Location, Missing, Workspace};
use clap::{Parser, Subcommand};

const DEFAULT_WORKSPACE: &str = "default";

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
    /// List and rotate the keys that seal receipts
    #[command(subcommand)]
    SealingKey(sealing_key::Command),
    /// Write a workspace's receipts to standard output, as JSON Lines
    Export(export::Args),
    /// Read receipts from JSON Lines or a JSON array into a workspace
    Import(import::Args),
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
        let ledger = Ledger::open(&location, missing).await;
        let ledger = ledger.with_context(|| format!("cannot open {location}"))?;
        let result = match self.command {
            Command::Serve(args) => serve::run(&ledger, args).await,
            Command::Key(command) => key::run(&ledger, command).await,
            Command::Workspace(command) => workspace::run(&ledger, command).await,
            Command::SealingKey(command) => sealing_key::run(&ledger, command).await,
            Command::Export(args) => export::run(&ledger, args).await,
            Command::Import(args) => import::run(&ledger, args).await,
        };
        ledger.close().await;
        result
    }
}

async fn existing_workspace(ledger: &Ledger, name: &str) -> Result<Workspace> {
    match ledger.workspace(name).await {
        Err(Error::NotFound(_)) => {
            anyhow::bail!("there is no workspace {name:?}; see `awr-server workspace list`")
        }
        found => Ok(found?),
    }
}

/// Says something on standard error, which leaves standard output to the command's result.
fn note(text: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{text}");
}

/// Prints `rows` in columns under `heads`.
fn table<const N: usize>(heads: [&str; N], rows: impl Iterator<Item = [String; N]>) -> Result<()> {
    let rows: Vec<_> = [heads.map(str::to_owned)].into_iter().chain(rows).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: [usize; N] = std::array::from_fn(|column| width(column).unwrap_or(0));
    let mut out = io::stdout().lock();
    for row in &rows {
        let cells = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  "));
        writeln!(out, "{}", cells.collect::<String>().trim_end())?;
    }
    Ok(())
}
