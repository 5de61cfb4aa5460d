//! `awr trace check`.

use std::path::PathBuf;

use awr_model::digest::{self, Commitment, Encoding};
use awr_model::schema::shown;
use awr_model::{Digest, Verifier};

use super::disclosure;
use crate::exit::{Exit, Failure};
use crate::output::Loaded;
use crate::spans;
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
    let (name, file) = (path_text(&args.proof), disclosure::load(&args.proof)?);
    let (span, proof) = disclosure::read(file.root()).map_err(|member| {
        Failure::invalid(&name, format_args!("not a proof: \"{member}\" is missing or malformed"))
    })?;
    for (commitment, what) in args.commitments()? {
        if proof.holds(span, &commitment).map_err(|error| Failure::invalid(&name, error))? {
            let id = spans::span_id(span).map(|id| format!(" {}", shown(&id))).unwrap_or_default();
            let text = format!("{GOOD}Included:{GOOD:#} the span{id} is in {what}\n");
            return terminal::print(&text).map(|()| Exit::Success).map_err(Failure::output);
        }
    }
    Err(Failure::new(Exit::Integrity, format_args!("the proof in {name} does not hold"))
        .help("the span or its proof was altered, or it is from another trace"))
}

impl Args {
    /// What the proof may be for, each with the words for it.
    fn commitments(&self) -> Result<Vec<(Commitment, String)>, Failure> {
        let Some(path) = &self.receipt else {
            let bare = |root| (Commitment { root, leaf_count: None }, format!("the tree {root}."));
            return Ok(self.root.into_iter().map(bare).collect());
        };
        let receipt = Loaded::read(path, Verifier::new())?;
        receipt.intact()?;
        let described = |(id, commitment)| {
            let open = "Who signed that receipt was not checked; awr-verify does that.";
            (
                commitment,
                format!("the trace {} that {} commits to.\n{open}", shown(id), receipt.name),
            )
        };
        let all: Vec<_> = spans::commitments(receipt.root()).map(described).collect();
        match all.is_empty() {
            true => {
                Err(Failure::new(Exit::Integrity, format!("{} commits to no trace", receipt.name)))
            }
            false => Ok(all),
        }
    }
}
