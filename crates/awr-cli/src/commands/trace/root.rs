//! `awr trace root`.

use awr_model::digest::Trace;
use awr_model::jcs::Printable;

use super::{Item, Spans};
use crate::exit::{Exit, Failure};
use crate::output;
use crate::spans::{Named, Traces};
use crate::terminal::{self, Layout};

const LINES_AT_ONCE: usize = 512;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    spans: Spans,

    /// Print each trace's commitment as JSON, one a line
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let wanted = args.spans.trace_id.as_deref();
    let traces = Traces::read(&args.spans.paths, Trace::add)?;
    let traces = traces.select(wanted)?;
    let line = |Named { id, tree }: &Named| match id.as_deref().or(wanted) {
        id if args.json => terminal::json(&Item::new(id, tree), Layout::OneLine),
        Some(id) if traces.len() > 1 => format!("{}  {}\n", tree.root(), Printable::new(id)),
        _ => format!("{}\n", tree.root()),
    };
    for some in traces.chunks(LINES_AT_ONCE) {
        output::print(&some.iter().map(line).collect::<String>())?;
    }
    Ok(Exit::Success)
}
