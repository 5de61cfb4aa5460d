//! `awr trace check`.

use std::path::PathBuf;

use awr_model::digest::{self, Commitment, Encoding};
use awr_model::schema::shown;
use awr_model::spans::{self, Disclosure, ErrorKind};
use awr_model::{Digest, Verifier};

use crate::exit::{Exit, Failure};
use crate::files;
use crate::output::Loaded;
use crate::terminal::{self, GOOD, path_text};

#[derive(clap::Args)]
pub(super) struct Args {
    /// What `awr trace prove` wrote, or - for standard input
    proof: PathBuf,

    /// Check it against this receipt's commitments
    #[arg(long, value_name = "FILE", required_unless_present = "root")]
    receipt: Option<PathBuf>,

    /// Check it against this root
    #[arg(long, value_name = "HEX", value_parser = root, conflicts_with = "receipt")]
    root: Option<Digest>,
}

fn root(text: &str) -> Result<Digest, digest::Error> {
    Digest::decode(text, Encoding::Hex)
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let name = path_text(&args.proof);
    let text = files::read_text(&args.proof).map_err(|error| Failure::invalid(&name, error))?;
    let disclosure = Disclosure::parse(&text).map_err(|error| Failure::invalid(&name, error))?;
    let place = if let Some(path) = &args.receipt {
        let receipt = Loaded::read(path, Verifier::new())?;
        receipt.intact()?;
        let trace = disclosure.verify_in(receipt.root()).map_err(|error| match error.kind() {
            ErrorKind::NoCommitment => {
                Failure::new(Exit::Integrity, format!("{} commits to no trace", receipt.name))
            }
            _ => failure(&name, &error),
        })?;
        format!(
            "the trace {} that {} commits to.\n\
             Who signed that receipt was not checked; awr-verify does that.",
            shown(trace),
            receipt.name
        )
    } else {
        let root = args.root.expect("clap requires a receipt or a root");
        let commitment = Commitment { root, leaf_count: None };
        disclosure.verify(&commitment).map_err(|error| failure(&name, &error))?;
        format!("the tree {root}.")
    };
    let id = spans::span_id(disclosure.span()).map(|id| format!(" {}", shown(&id)));
    let text =
        format!("{GOOD}Included:{GOOD:#} the span{} is in {place}\n", id.unwrap_or_default());
    terminal::print(&text).map_err(Failure::output)?;
    Ok(Exit::Success)
}

fn failure(name: &str, error: &spans::Error) -> Failure {
    match error.kind() {
        ErrorKind::Digest(digest::Error::NotIncluded) => {
            Failure::new(Exit::Integrity, format_args!("the proof in {name} does not hold"))
                .help("the span or its proof was altered, or it is from another trace")
        }
        _ => Failure::invalid(name, error),
    }
}
