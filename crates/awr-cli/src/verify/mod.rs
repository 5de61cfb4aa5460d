//! The `awr-verify` command.

mod archive;
mod faults;
mod json;
mod rows;
mod single;
mod summary;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use awr_model::{Scope, Verification, Verifier};

use crate::exit::{self, Exit, Failure};
use crate::inputs::Inputs;
use crate::keys;

const EXIT_CODES: &str = "\
Exit codes (with many receipts, the first of these that any earned):
  64  a usage error, or an unreadable key
   1  unreadable, not JSON, or invalid; or no receipt was found
   2  a content hash or a signature does not hold
   3  with --strict: no verified hash, no signature, or an unchecked one
   0  otherwise";

/// Check Agent Work Receipts, offline: is each well formed, was it altered, and whose key signed it?
#[derive(clap::Parser)]
#[command(name = "awr-verify", version, after_help = EXIT_CODES)]
pub(crate) struct Args {
    #[command(flatten)]
    inputs: Inputs,

    /// The public key for every signature: hex, base64url, a JWK or PEM, or a file that holds one
    // One base64url key in 64 starts with a hyphen.
    #[arg(long, value_name = "KEY_OR_FILE", allow_hyphen_values = true, conflicts_with = "keys")]
    key: Option<OsString>,

    /// A JWKS file; each signature is checked with the key whose kid is its key_id
    #[arg(long, value_name = "JWKS")]
    keys: Option<PathBuf>,

    /// Fail unless the content hash and at least one signature are there, and all verify
    #[arg(long)]
    strict: bool,

    /// Print JSON: one object for one receipt, or one a line for many
    #[arg(long)]
    json: bool,

    /// List every structural issue, also with --json and for many receipts
    #[arg(long)]
    all_issues: bool,

    /// Print only failures
    #[arg(long, short)]
    quiet: bool,
}

/// What `awr-verify` makes of one receipt.
struct Verdict<'a> {
    verification: &'a Verification<'a>,
    exit: Exit,
}

/// Runs `awr-verify` on the process's arguments.
pub fn main() -> ExitCode {
    exit::main(run)
}

fn run(args: Args) -> Result<Exit, Failure> {
    let verifier = args.verifier()?;
    match args.inputs.single() {
        Some(path) => single::run(&args, &verifier, path),
        None => archive::run(&args, &verifier),
    }
}

impl Args {
    fn verifier(&self) -> Result<Verifier, Failure> {
        let scope = if self.json && !self.all_issues { Scope::First } else { Scope::All };
        let verifier = Verifier::new().scope(scope);
        Ok(match (&self.key, &self.keys) {
            (Some(key), _) => verifier.keys(keys::public_key(key)?),
            (_, Some(path)) => verifier.keys(keys::key_set(path)?),
            _ => verifier,
        })
    }

    fn judge<'a>(&self, verification: &'a Verification<'a>) -> Verdict<'a> {
        Verdict { verification, exit: Exit::of(verification, self.strict) }
    }

    fn shows(&self, verdict: &Verdict<'_>) -> bool {
        !self.quiet || verdict.exit != Exit::Success
    }
}
