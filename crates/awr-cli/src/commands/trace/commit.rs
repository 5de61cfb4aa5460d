//! `awr trace commit`.

use std::path::PathBuf;

use awr_model::schema::shown;
use awr_model::spans::Collector;

use super::Spans;
use crate::exit::{Exit, Failure};
use crate::output::{self, Destination};
use crate::spans;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The receipt, or - for standard input
    receipt: PathBuf,

    #[command(flatten)]
    spans: Spans,

    /// Go ahead on a signed or altered receipt: replace its hash and drop its signatures
    #[arg(long)]
    rehash: bool,

    #[command(flatten)]
    destination: Destination,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    args.destination.spare(&args.spans.paths)?;
    let traces = spans::traces(&args.spans.paths, Collector::exact())?;
    let trace_id = args.spans.trace_id.as_deref();
    let edited = args.destination.edit(&args.receipt, |receipt| {
        receipt.rehash(args.rehash).commit(&traces, trace_id, output::now())
    })?;
    for id in &edited.already {
        output::note(format_args!("the trace {} is already committed", shown(id)));
    }
    Ok(Exit::Success)
}
