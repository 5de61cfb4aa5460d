//! Spans from the files on the command line.

use std::io::Read;
use std::path::PathBuf;

use awr_model::TextError;
use awr_model::spans::{Collector, Error, ErrorKind, Traces};

use crate::exit::{Exit, Failure};
use crate::files;
use crate::terminal::path_text;

/// The traces in the files at `paths`.
pub fn traces(paths: &[PathBuf], mut collector: Collector) -> Result<Traces, Failure> {
    read_each(paths, |file| collector.read(file))?;
    collector.finish().map_err(failure)
}

/// Gives each file to `read`, decompressed if need be. An error names its file.
pub fn read_each(
    paths: &[PathBuf],
    mut read: impl FnMut(Box<dyn Read + Send>) -> Result<(), Error>,
) -> Result<(), Failure> {
    for path in paths {
        let name = path_text(path);
        let file = files::open_decompressed(path)
            .map_err(|error| Failure::invalid(&name, TextError::Io(error)))?;
        read(file).map_err(|error| Failure::invalid(&name, error))?;
    }
    Ok(())
}

/// An error about the spans as a whole, with the next step.
pub fn failure(error: Error) -> Failure {
    let failure = Failure::new(Exit::Invalid, &error);
    match error.kind() {
        ErrorKind::NoTraceId { .. } => failure.help("give every span a trace_id or traceId"),
        ErrorKind::NoSuchTrace(_) => failure.help("`awr trace root --json SPANS` lists the traces"),
        ErrorKind::SeveralSpans(_) => {
            failure.help("choose the trace with --trace-id, or give the span itself with --span")
        }
        _ => failure,
    }
}
