//! The `awr-verify` command.

mod archive;
mod rows;
mod single;
mod summary;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use awr_log::{Answer, Logged};
use awr_model::schema::Scope;
use awr_model::spans::{Collector, Traces};
use awr_model::{KeySet, Verification, Verifier};

use crate::exit::{self, Exit, Failure};
use crate::inputs::{Inputs, Origin};
use crate::keys;
use crate::log_policy::LogOptions;
use crate::proofs::Proofs;

const EXIT_CODES: &str = "\
Examples:
  awr-verify receipt.json --keys keys.json --strict
  awr-verify .awr/receipts --trust .awr/policy.toml --strict

Exit codes (with many receipts, the first of these that any earned):
  64  a usage error, or an unreadable key
   1  unreadable, not JSON, or invalid; or no receipt was found
   2  a content hash, a signature, a trace commitment or a log proof does not hold
   3  with --strict: no verified hash, no signature, or an unchecked one
      (with --trust: no trusted one); or --spans, and no commitment to them.
      With --log-key or --log-policy: no proof from that log, or too few witnesses
   0  otherwise";

/// Check Agent Work Receipts, offline: is each well formed, was it altered, and whose key signed it?
#[derive(clap::Parser)]
#[command(name = "awr-verify", version, after_help = EXIT_CODES)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,

    /// The public key for every signature: hex, base64url, a JWK, PEM or OpenSSH, or a file that holds one
    // One base64url key in 64 starts with a hyphen.
    #[arg(long, value_name = "KEY_OR_FILE", allow_hyphen_values = true, conflicts_with = "keys")]
    key: Option<OsString>,

    /// A JWKS file; each signature is checked with the key whose kid is its key_id
    #[arg(long, value_name = "JWKS")]
    keys: Option<PathBuf>,

    /// A policy file; take the keys from it, and say whether each signer is trusted
    #[arg(long, value_name = "FILE")]
    trust: Option<PathBuf>,

    /// Check trace commitments against these spans: a JSON array, JSON Lines or OTLP/JSON. Repeatable
    #[arg(long, value_name = "SPANS")]
    spans: Vec<PathBuf>,

    /// What was read from `spans`.
    #[arg(skip)]
    traces: Option<Traces>,

    #[command(flatten)]
    log: LogOptions,

    /// The proof that the receipt is in a ledger's log, or a .tlog-proofs file [default: INPUT.tlog-proof, or INPUT.tlog-proofs for an archive]
    #[arg(long, value_name = "FILE")]
    proof: Option<PathBuf>,

    /// What was read from `log`.
    #[arg(skip)]
    pinned: awr_log::Policy,

    /// Where `proof` leads.
    #[arg(skip)]
    proofs: Proofs,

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

/// Runs `awr-verify` on the process's arguments.
pub fn main() -> ExitCode {
    exit::main(run)
}

fn run(mut args: Args) -> Result<Exit, Failure> {
    let verifier = args.verifier()?;
    args.pinned = args.log.policy()?;
    if let Some(path) = &args.proof {
        if args.pinned.logs().is_empty() {
            return Err(Failure::new(Exit::Usage, "a proof shows nothing without the log's key")
                .help("give --log-key or --log-policy"));
        }
        args.proofs = Proofs::in_file(path)?;
    }
    if !args.spans.is_empty() {
        // Other producers round large integers, and their commitments must still be checked.
        args.traces = Some(crate::spans::traces(&args.spans, Collector::rounding())?);
    }
    // With `--json`, the contract wants a result for what cannot be read.
    if !args.json {
        args.inputs.require_folder()?;
    }
    match args.inputs.single() {
        Some(path) => single::run(&args, &verifier, path),
        None => archive::run(&args, &verifier),
    }
}

impl Args {
    fn verifier(&self) -> Result<Verifier, Failure> {
        let scope = if self.json && !self.all_issues { Scope::First } else { Scope::All };
        let verifier = match &self.key {
            Some(key) => {
                let keys = KeySet::new().with_fallback(keys::public_key(key)?);
                keys::verifier_with(Some(keys), self.trust.as_deref())?
            }
            None => keys::verifier(self.keys.as_deref(), self.trust.as_deref())?,
        };
        Ok(verifier.scope(scope))
    }

    fn answer<'a>(&self, origin: &Origin, verification: &'a Verification<'a>) -> Answer<'a> {
        let log = match verification.validated() {
            _ if self.pinned.logs().is_empty() => None,
            Some(receipt) => Some(self.proofs.check(origin, receipt, &self.pinned)),
            None => Some(Logged::NotChecked),
        };
        Answer::new(awr_model::Answer::new(verification, self.strict, self.traces.as_ref()), log)
    }

    fn shows(&self, answer: &Answer<'_>) -> bool {
        !self.quiet || answer.receipt.exit_code != awr_model::ExitCode::Success
    }
}
