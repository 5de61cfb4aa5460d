//! The options by which the logs lean on things outside the database.

use std::fs::{self, File};
use std::io::Read as _;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use awr_ledger::{Location, LogOptions, LogSecret};

use crate::witnesses::Witnesses;

/// Far more than a secret or a policy has.
const MAX_BYTES: u64 = 1 << 20;

#[derive(clap::Args)]
#[command(next_help_heading = "The log")]
pub(super) struct LogSettings {
    /// What the name of a new log starts with, such as ledger.example.com [default: awr.invalid]
    #[arg(long, global = true, value_name = "PREFIX", env = "AWR_LOG_ORIGIN")]
    log_origin: Option<String>,
    /// A file of random text. Once it was given, no log can be signed without it
    #[arg(long, global = true, value_name = "FILE", env = "AWR_LOG_SECRET_FILE")]
    log_secret: Option<PathBuf>,
    /// Where to note what was signed last, so that a restore is noticed [default: beside a SQLite
    /// file, or else ~/.local/state/awr-server/checkpoints]
    #[arg(long, global = true, value_name = "FOLDER", env = "AWR_CHECKPOINTS")]
    checkpoints: Option<PathBuf>,
    /// A C2SP policy file with the witnesses that are to cosign each log
    #[arg(long, global = true, value_name = "FILE", env = "AWR_WITNESSES")]
    witnesses: Option<PathBuf>,
}

impl LogSettings {
    /// `signs` says whether the command may add to a log. Only then is a folder made.
    pub(super) fn options(&self, location: &Location, signs: bool) -> Result<LogOptions> {
        let mut options = LogOptions::default();
        options.origin_prefix.clone_from(&self.log_origin);
        if let Some(path) = &self.log_secret {
            let secret = read_text(path).and_then(|text| Ok(LogSecret::new(&text)?));
            options.secret = Some(secret.with_context(|| {
                let path = path.display();
                format!("cannot use {path} as the log secret; `openssl rand -hex 32` makes one")
            })?);
        }
        if signs && let Some(folder) = &self.checkpoints {
            make(folder).with_context(|| format!("cannot write to {}", folder.display()))?;
            options.checkpoints = Some(folder.clone());
        } else if signs && matches!(location, Location::Postgres(_)) {
            // A server on a read-only file system must still start. It warns of what it lacks.
            options.checkpoints = state_folder().filter(|folder| make(folder).is_ok());
        }
        Ok(options)
    }

    pub(super) fn witnesses(&self) -> Result<Option<Witnesses>> {
        let Some(path) = &self.witnesses else { return Ok(None) };
        let witnesses = read_text(path).and_then(|text| Witnesses::new(&text));
        witnesses.map(Some).with_context(|| format!("cannot use {}", path.display()))
    }
}

fn state_folder() -> Option<PathBuf> {
    let state = match std::env::var_os("XDG_STATE_HOME").filter(|it| !it.is_empty()) {
        Some(state) => PathBuf::from(state),
        None => std::env::home_dir()?.join(".local/state"),
    };
    Some(state.join("awr-server/checkpoints"))
}

/// Makes `folder` if need be, and shows that it can be written.
fn make(folder: &Path) -> std::io::Result<()> {
    fs::create_dir_all(folder)?;
    tempfile::tempfile_in(folder).map(drop)
}

fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    anyhow::ensure!(bytes.len() as u64 <= MAX_BYTES, "it is larger than 1 MiB");
    Ok(awr_model::decode(&bytes)?.into_owned())
}
