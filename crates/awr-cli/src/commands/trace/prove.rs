//! `awr trace prove`.

use std::path::{Path, PathBuf};

use awr_model::Document;
use awr_model::jcs::Limits;
use awr_model::spans::{Collector, Disclosure, Search};

use super::Spans;
use crate::exit::{Exit, Failure};
use crate::terminal::path_text;
use crate::{files, output, spans};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    spans: Spans,

    /// The id of the span to disclose
    #[arg(long, value_name = "ID", required_unless_present = "span")]
    span_id: Option<String>,

    /// A file with a copy of the span, for one that has no id of its own
    #[arg(long, value_name = "FILE", conflicts_with = "span_id")]
    span: Option<PathBuf>,

    /// Write to this file [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    output::spare_inputs(args.output.as_deref(), args.spans.paths.iter().chain(&args.span))?;
    let (paths, trace_id) = (&args.spans.paths, args.spans.trace_id.as_deref());
    let disclosure = if let Some(path) = &args.span {
        let span = read_span(path)?;
        Disclosure::prove(span.root(), &spans::traces(paths, Collector::exact())?, trace_id)
    } else {
        let mut search = Search::new(args.span_id.as_deref().unwrap_or_default(), trace_id);
        spans::read_each(paths, |file| search.read(file))?;
        search.finish()
    };
    output::write(args.output.as_deref(), &disclosure.map_err(spans::failure)?.to_string())?;
    Ok(Exit::Success)
}

fn read_span(path: &Path) -> Result<Document<'static>, Failure> {
    let name = path_text(path);
    let text = files::read_text(path).map_err(|error| Failure::invalid(&name, error))?;
    Document::parse_with(text, Limits::UNTRUSTED).map_err(|error| Failure::invalid(&name, error))
}
