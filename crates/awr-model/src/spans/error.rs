//! Why spans or a proof could not be used.

use std::{fmt, io};

use awr_jcs::{Printable, Syntax};
use awr_schema::shown;
use awr_sig::HookError;

use crate::text::MAX_BYTES;

/// What went wrong with spans or a proof and, in a stream, on which line.
#[derive(Debug)]
pub struct Error {
    kind: ErrorKind,
    line: Option<usize>,
}

/// The cause of an [`Error`].
#[derive(Debug)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Reading failed.
    Io(io::Error),
    /// The stream has nothing but white space.
    Empty,
    /// A value is not strict JSON, or is over a limit.
    Json(awr_jcs::Error),
    /// The text between values is not JSON.
    Syntax(Syntax),
    /// This was expected, and something else is there.
    Expected(&'static str),
    /// An export has its list of spans twice, the second time under this name.
    DuplicateMember(String),
    /// One value is longer than [`MAX_BYTES`].
    TooLarge,
    /// This stands where a span should: a receipt, or an envelope that is not read.
    NotASpan(&'static str),
    /// An object in no known form holds a list of spans, at this pointer.
    HoldsSpans(String),
    /// A span cannot be hashed exactly, or a proof does not hold.
    Digest(awr_digest::Error),
    /// The caller of [`read`](super::read) refused a span.
    Refused(HookError),
    /// Some spans name no trace, and there are several.
    #[allow(missing_docs, reason = "they are counts")]
    NoTraceId { spans: u64, traces: usize },
    /// No span is in the trace with this id.
    NoSuchTrace(String),
    /// No span has this id.
    NoSuchSpan(String),
    /// Different spans have this id.
    SeveralSpans(String),
    /// The span to disclose is not among those that were read.
    NotInTrace,
    /// This member of a proof file is missing or malformed.
    NotAProof(&'static str),
    /// The receipt commits to no trace.
    NoCommitment,
}

impl Error {
    pub(super) fn at(line: usize, kind: ErrorKind) -> Self {
        Self { kind, line: Some(line) }
    }

    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.kind
    }

    /// The line of the stream, from 1.
    pub fn line(&self) -> Option<usize> {
        self.line
    }
}

impl From<ErrorKind> for Error {
    fn from(kind: ErrorKind) -> Self {
        Self { kind, line: None }
    }
}

impl From<awr_digest::Error> for Error {
    fn from(error: awr_digest::Error) -> Self {
        ErrorKind::Digest(error).into()
    }
}

impl From<awr_jcs::Error> for Error {
    fn from(error: awr_jcs::Error) -> Self {
        ErrorKind::Json(error).into()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.line, &self.kind) {
            (None, kind) => kind.fmt(f),
            // The parser's own line and column count from the start of the value, not of the stream.
            (Some(line), ErrorKind::Json(error)) => {
                write!(f, "line {line}: {}", error.kind())?;
                if !error.pointer().is_empty() {
                    write!(f, " (at {})", Printable::new(error.pointer()).clip(200))?;
                }
                Ok(())
            }
            (Some(line), kind) => write!(f, "line {line}: {kind}"),
        }
    }
}

impl fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const FORMS: &str = "expected an array of spans, one span a line, or OTLP/JSON";
        match self {
            Self::Io(error) => write!(f, "cannot read: {error}"),
            Self::Empty => f.write_str("the file is empty"),
            Self::Json(error) => error.fmt(f),
            Self::Syntax(syntax) => syntax.fmt(f),
            Self::Expected(wanted) => write!(f, "expected {wanted}"),
            Self::DuplicateMember(name) => {
                write!(f, "duplicate member {}; keep only one", shown(name))
            }
            Self::TooLarge => write!(f, "a span is unclosed, or over {} MiB", MAX_BYTES >> 20),
            Self::NotASpan(what) => write!(f, "this is {what}, not a span; {FORMS}"),
            Self::HoldsSpans(pointer) => write!(
                f,
                "this object holds a list of spans at {}, so it is not one span; {FORMS}",
                Printable::new(pointer).clip(200)
            ),
            Self::Digest(error) => error.fmt(f),
            Self::Refused(error) => error.fmt(f),
            Self::NoTraceId { spans, traces } => {
                let noun = if *spans == 1 { "span" } else { "spans" };
                write!(f, "{spans} {noun} without a trace id could be in any of {traces} traces")
            }
            Self::NoSuchTrace(id) => write!(f, "no span is in the trace {}", shown(id)),
            Self::NoSuchSpan(id) => write!(f, "no span has the id {}", shown(id)),
            Self::SeveralSpans(id) => write!(f, "several spans have the id {}", shown(id)),
            Self::NotInTrace => f.write_str("the span is not in the trace"),
            Self::NotAProof(name) => write!(f, "not a proof: \"{name}\" is missing or malformed"),
            Self::NoCommitment => f.write_str("the receipt commits to no trace"),
        }
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match &self.kind {
            ErrorKind::Io(error) => Some(error),
            ErrorKind::Json(error) => Some(error),
            ErrorKind::Digest(error) => Some(error),
            ErrorKind::Refused(error) => Some(&**error),
            _ => None,
        }
    }
}
