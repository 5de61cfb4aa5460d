//! `awr canon`.

use std::path::PathBuf;

use awr_model::jcs::{Limits, Printable};
use awr_model::{Document, TextError};

use crate::exit::{Exit, Failure};
use crate::faults;
use crate::terminal::path_text;
use crate::{files, output};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Any JSON, or - for standard input
    file: PathBuf,

    /// Write to this file [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub(super) fn run(args: Args) -> Result<Exit, Failure> {
    output::spare_inputs(args.output.as_deref(), [&args.file])?;
    let name = path_text(&args.file);
    let bytes = files::read(&args.file).map_err(|error| Failure::invalid(&name, error))?;
    let refuse =
        |error: TextError| faults::refuse(&name, &bytes, &error.into(), "has no canonical form");
    let limits = Limits { max_depth: Limits::DEEPEST, ..Limits::UNTRUSTED };
    let document = Document::parse_with(awr_model::decode(&bytes).map_err(refuse)?, limits)
        .map_err(|error| refuse(TextError::Json(error)))?;
    let canonical = document.root().canonical().map_err(|error| refuse(TextError::Json(error)))?;
    output::write(args.output.as_deref(), &String::from_utf8_lossy(&canonical))?;
    if let Some(integer) = document.root().rounded_integer() {
        let path = String::from(integer.path());
        let path = Printable::new(&path).clip(200);
        output::note(format_args!("RFC 8785 rounds integers beyond 2^53, as at \"{path}\""));
    }
    Ok(Exit::Success)
}
