//! `awr hash`.

use std::path::PathBuf;

use awr_model::digest::{self, Encoding, Signatures};
use awr_model::{ContentState, Verifier};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::exit::{Exit, Failure};
use crate::output::{self, Destination, Edited, Loaded};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The receipt, or - for standard input
    file: PathBuf,

    /// How to spell the hash [default: hex, or when attaching, as the receipt does]
    #[arg(long, value_parser = encoding())]
    encoding: Option<Encoding>,

    /// Write the receipt with the hash in it; --output and --in-place imply this
    #[arg(long)]
    attach: bool,

    /// Attach the hash even if that voids signatures, and drop those
    #[arg(long)]
    rehash: bool,

    #[command(flatten)]
    destination: Destination,
}

fn encoding() -> impl TypedValueParser<Value = Encoding> {
    PossibleValuesParser::new(Encoding::ALL.map(Encoding::as_str))
        .try_map(|name| Encoding::named(&name).ok_or("unknown"))
}

pub(super) fn run(args: Args) -> Result<Exit, Failure> {
    if args.attach || args.rehash || args.destination.is_given() {
        return args.destination.edit(&args.file, Verifier::new(), |receipt| args.attach(receipt));
    }
    let receipt = Loaded::read(&args.file, Verifier::new())?;
    let content = &receipt.integrity.content;
    output::print(&(content.computed.encode(args.encoding.unwrap_or_default()) + "\n"))?;
    if content.state.is_failure() {
        output::note(format_args!("{} declares another hash: it was altered", receipt.name));
    }
    Ok(Exit::Success)
}

impl Args {
    fn attach(&self, receipt: &Loaded) -> Result<Edited, Failure> {
        let (text, encoding) = (receipt.document.text(), self.encoding);
        match (receipt.integrity.content.state, encoding) {
            (ContentState::Verified, None) => Ok(text.into()),
            // A signature covers the hash, however it is spelled.
            (ContentState::Verified, Some(encoding)) => {
                let respelled = digest::attach(&receipt.document, encoding, Signatures::Keep);
                Ok(respelled.map_err(|error| Failure::invalid(&receipt.name, error))?.into())
            }
            _ => receipt.rehashed(text, encoding.unwrap_or(receipt.encoding()), self.rehash),
        }
    }
}
