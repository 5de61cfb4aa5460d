//! The options that pin a ledger's log.

use std::ffi::OsString;
use std::fmt::Display;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use awr_log::{LogKey, Policy};
use awr_model::TextError;

use crate::exit::{Exit, Failure};
use crate::files;
use crate::terminal::path_text;

/// `--log-key` and `--log-policy`.
#[derive(clap::Args)]
pub struct LogOptions {
    /// The key of a ledger's log, as `awr-server log key` prints it, or a file that holds it
    #[arg(long, value_name = "VKEY")]
    log_key: Option<OsString>,

    /// A C2SP log policy: the keys of logs and witnesses, and the quorum that must have cosigned
    #[arg(long, value_name = "FILE")]
    log_policy: Option<PathBuf>,
}

impl LogOptions {
    /// The logs and the quorum of both options. Without either, it accepts no log.
    pub fn policy(&self) -> Result<Policy, Failure> {
        let mut policy = Policy::default();
        if let Some(path) = &self.log_policy {
            let name = path_text(path);
            let text = files::read_text(path).map_err(|error| unusable(&name, error))?;
            policy = Policy::parse(&text).map_err(|error| unusable(&name, error))?;
            if policy.logs().is_empty() && self.log_key.is_none() {
                return Err(
                    unusable(&name, "it has no `log` line").help("add one, or give --log-key")
                );
            }
        }
        if let Some(argument) = &self.log_key {
            policy.add_log(log_key(Path::new(argument))?);
        }
        Ok(policy)
    }
}

/// Tried as a key, then as a file. No message repeats it, since it may be a secret given by mistake.
fn log_key(argument: &Path) -> Result<LogKey, Failure> {
    let inline = match argument.to_string_lossy().parse() {
        Ok(key) => return Ok(key),
        Err(error) => error,
    };
    let failure = match files::read_text(argument) {
        Ok(text) => return text.parse().map_err(|error| unusable(path_text(argument), error)),
        Err(TextError::Io(error)) if error.kind() == ErrorKind::NotFound => {
            unusable("--log-key", format_args!("no such file, and {inline}"))
        }
        Err(error) => unusable("--log-key", error),
    };
    Err(failure.help("`awr-server log key --workspace NAME` prints it"))
}

fn unusable(what: impl Display, why: impl Display) -> Failure {
    Failure::new(Exit::Usage, format_args!("cannot use {what}: {why}"))
}
