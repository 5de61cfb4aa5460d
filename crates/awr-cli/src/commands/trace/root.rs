//! `awr trace root`.

use awr_model::jcs::Printable;
use awr_model::spans::{Collector, CommitmentItem};

use super::Spans;
use crate::exit::{Exit, Failure};
use crate::output;
use crate::spans;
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
    let traces = spans::traces(&args.spans.paths, Collector::exact())?;
    let traces = traces.select(wanted).map_err(spans::failure)?;
    for some in traces.chunks(LINES_AT_ONCE) {
        let mut text = String::new();
        for trace in some {
            let (id, tree) = (trace.id.as_deref().or(wanted), &trace.tree);
            text += &match id {
                _ if args.json => {
                    terminal::json(&CommitmentItem::new(id, tree, None), Layout::OneLine)
                }
                Some(id) if traces.len() > 1 => {
                    format!("{}  {}\n", tree.root(), Printable::new(id))
                }
                _ => format!("{}\n", tree.root()),
            };
        }
        output::print(&text)?;
    }
    Ok(Exit::Success)
}
