//! `awr trace prove`.

use std::path::PathBuf;

use awr_model::digest::Trace;
use awr_model::schema::shown;
use awr_model::{Document, Value};

use super::{Spans, disclosure};
use crate::exit::{Exit, Failure};
use crate::output;
use crate::spans::{self, Traces, normal_id};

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
    let (span, traces) = match &args.span {
        Some(path) => (disclosure::load(path)?, Traces::read(&args.spans.paths, Trace::add)?),
        None => args.find(args.span_id.as_deref().unwrap_or_default())?,
    };
    let (span, own) = (span.root(), spans::trace_id(span.root()));
    let traces = traces.select(args.spans.trace_id.as_deref().or(own.as_deref()))?;
    let proof = traces[0].tree.prove(span).map_err(|error| Failure::invalid("the span", error))?;
    let proof = proof.ok_or_else(|| Failure::new(Exit::Invalid, "the span is not in the trace"))?;
    output::write(args.output.as_deref(), &disclosure::write(span, &proof))?;
    Ok(Exit::Success)
}

impl Args {
    /// Reads the traces, and keeps the one span that has this id.
    fn find(&self, id: &str) -> Result<(Document<'static>, Traces), Failure> {
        let (wanted, trace) = (normal_id(id), self.spans.trace_id.as_deref().map(normal_id));
        let is_wanted = |span: Value<'_>| {
            spans::span_id(span).is_some_and(|its| its == wanted)
                && spans::trace_id(span).zip(trace.as_deref()).is_none_or(|(its, it)| its == it)
        };
        let (mut found, mut several) = (None, false);
        let traces = Traces::read(&self.spans.paths, |trace, span| {
            trace.add(span)?;
            if is_wanted(span) {
                let canonical = span.canonical()?;
                let (first, _) =
                    found.get_or_insert_with(|| (canonical.clone(), span.source().to_owned()));
                several |= *first != canonical;
            }
            Ok(())
        })?;
        let id = shown(id);
        match found {
            Some((_, text)) if !several => {
                Ok((Document::parse(text).expect("it was parsed before"), traces))
            }
            Some(_) => Err(Failure::new(Exit::Invalid, format!("several spans have the id {id}"))
                .help("choose the trace with --trace-id, or give the span itself with --span")),
            None => Err(Failure::new(Exit::Invalid, format!("no span has the id {id}"))),
        }
    }
}
