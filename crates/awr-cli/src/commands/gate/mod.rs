//! `awr gate`.

mod change;
mod change_markdown;
mod change_text;
mod root;
mod step_json;
mod step_text;
mod wording;

use std::io;
use std::path::PathBuf;

use awr_model::{TextError, Verification};
use awr_policy::{Gate, Policy, Ruling};

use crate::exit::{Exit, Failure};
use crate::inputs::{Inputs, Origin, Progress};
use crate::policy_file;
use crate::proofs::Proofs;
use crate::terminal::{self, Layout};
pub(super) use change::OpenChange;
use root::Root;

const EXIT_CODES: &str = "\
Example:
  awr gate --base origin/main

Exit codes (the first that applies):
  64  a usage error, an unusable policy or base, or a working tree that cannot be read
   1  a receipt is unreadable or invalid
   2  a receipt was altered
   3  the policy is not met
   0  the gate passes";

/// Output is written in pieces of about this size.
const PIECE: usize = 64 << 10;

#[derive(clap::Args)]
#[command(after_help = EXIT_CODES, mut_arg("paths", |inputs| inputs.required(false)))]
pub(super) struct Args {
    /// Judge all that differs from the merge base with this branch, such as origin/main. The new
    /// receipts in .awr/receipts are read, and any INPUT beside them
    #[arg(long, value_name = "REF")]
    base: Option<String>,

    /// The policy: trusted signers and requirements [default with --base: .awr/policy.toml as it
    /// is at REF]
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,

    /// The folder that the receipts are held against [default: the top of this Git repository]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    /// Print a comment for the pull request
    #[arg(long, requires = "base", conflicts_with = "json")]
    markdown: bool,

    #[command(flatten)]
    inputs: Inputs,
}

pub(super) fn run(args: Args) -> Result<Exit, Failure> {
    let (ruling, printed) = match &args.base {
        Some(base) => gate_change(&args, base)?,
        None => gate_receipts(&args)?,
    };
    let exit = Exit::from(ruling.exit_code());
    match printed {
        Ok(()) => Ok(exit),
        Err(error) => Failure::output(error).at_least(exit),
    }
}

fn gate_change(args: &Args, base: &str) -> Result<(Ruling, io::Result<()>), Failure> {
    let change = OpenChange::open(base, args.policy.as_deref(), args.root.as_deref())?;
    let decision = change.judge(Some(&args.inputs))?;
    let printed = if args.json {
        terminal::print_exactly(terminal::json(&decision, Layout::Indented).as_bytes())
    } else if args.markdown {
        terminal::print_exactly(change_markdown::write(&change, &decision).as_bytes())
    } else {
        terminal::print(&change_text::write(&change, &decision))
    };
    Ok((decision.ruling, printed))
}

fn gate_receipts(args: &Args) -> Result<(Ruling, io::Result<()>), Failure> {
    // The working tree's own policy is no default: the work under review could have written it.
    let (Some(policy), false) = (&args.policy, args.inputs.is_empty()) else {
        return Err(Failure::new(Exit::Usage, "nothing says what to judge").help(
            "`awr gate --base main` judges this branch; `awr gate --policy FILE INPUT...` judges receipts",
        ));
    };
    let policy = policy_file::load(policy)?;
    if !args.json {
        args.inputs.require_folder()?;
    }
    let root = Root::open(args.root.as_deref(), policy.needs_tree())?;
    let gate = Gate::new(&policy, &root);

    let progress = if args.json { Progress::hidden() } else { args.inputs.progress() };
    let mut found = (Vec::new(), Vec::new());
    let proofs = Proofs::beside_receipts();
    let each = |origin: &Origin, it: &Verification<'_>| {
        let proof = proof_for(&policy, &proofs, origin, it);
        (origin.clone(), gate.assess_with_proof(it, proof.as_deref()))
    };
    let read = args.inputs.verify(&policy.verifier(), &progress, each, |results| {
        found.extend(results);
        Ok(())
    });
    drop(progress);
    read.map_err(Failure::output)?.note();
    if policy.needs_tree() {
        for (path, why) in root.false_proofs() {
            let unreadable = TextError::Io(io::Error::other(why));
            found.0.push(Origin::file(path));
            found.1.push(gate.assess(&unreadable.into()));
        }
    }

    let (origins, decision) = (found.0, gate.decide(found.1));
    let print = if args.json { step_json::print } else { step_text::print };
    Ok((decision.ruling(), print(&decision, &origins)))
}

/// The proof that is kept for a receipt, if the policy asks for one.
fn proof_for(
    policy: &Policy,
    proofs: &Proofs,
    origin: &Origin,
    verification: &Verification<'_>,
) -> Option<String> {
    policy.log()?;
    let digest = awr_log::receipt_digest(verification.validated()?.root())?;
    proofs.find(origin, digest).map_err(crate::output::note).ok()?
}
