//! `awr hash`.

use std::path::PathBuf;

use awr_model::Verifier;
use awr_model::digest::Encoding;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::exit::{Exit, Failure};
use crate::output::{self, Destination, Loaded};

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
        args.destination
            .edit(&args.file, |receipt| receipt.rehash(args.rehash).attach_hash(args.encoding))?;
        return Ok(Exit::Success);
    }
    let receipt = Loaded::read(&args.file, Verifier::new())?;
    let content = &receipt.integrity.content;
    output::print(&(content.computed.encode(args.encoding.unwrap_or_default()) + "\n"))?;
    if content.state.is_failure() {
        output::note(format_args!("{} declares another hash: it was altered", receipt.name));
    }
    Ok(Exit::Success)
}
