//! `awr gate`.

mod json;
mod root;
mod text;

use std::path::PathBuf;

use awr_model::Verification;
use awr_policy::Gate;

use crate::exit::{Exit, Failure};
use crate::inputs::{Inputs, Origin, Progress};
use crate::policy_file;
use root::Root;

const EXIT_CODES: &str = "\
Exit codes (the first that applies):
  64  a usage error, an unusable policy, or a working tree that cannot be read
   1  a receipt is unreadable or invalid
   2  a receipt was altered
   3  the policy is not met
   0  the gate passes";

/// Output is written in pieces of about this size.
const PIECE: usize = 64 << 10;

#[derive(clap::Args)]
#[command(after_help = EXIT_CODES)]
pub(super) struct Args {
    /// The policy: trusted signers and requirements, in TOML
    #[arg(long, value_name = "FILE")]
    policy: PathBuf,

    /// The folder that the receipts are held against [default: the top of this Git repository]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,

    /// Print one JSON object, with every rule on every receipt
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    inputs: Inputs,
}

pub(super) fn run(args: Args) -> Result<Exit, Failure> {
    let policy = policy_file::load(&args.policy)?;
    let root = Root::open(args.root.as_deref(), policy.needs_tree())?;
    let gate = Gate::new(&policy, &root);

    let progress = if args.json { Progress::hidden() } else { args.inputs.progress() };
    let mut found = (Vec::new(), Vec::new());
    let each = |origin: &Origin, it: &Verification<'_>| (origin.clone(), gate.assess(it));
    let read = args.inputs.verify(&policy.verifier(), &progress, each, |results| {
        found.extend(results);
        Ok(())
    });
    drop(progress);
    read.map_err(Failure::output)?.note();

    let (origins, decision) = (found.0, gate.decide(found.1));
    let exit = Exit::from(decision.ruling().exit_code());
    let print = if args.json { json::print } else { text::print };
    match print(&decision, &origins) {
        Ok(()) => Ok(exit),
        Err(error) => Failure::output(error).at_least(exit),
    }
}
