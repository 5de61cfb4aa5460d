//! Why a receipt was not changed.

use std::fmt;

use awr_digest::ContentState;
use awr_schema::{Issues, shown};

use crate::spans;
use crate::text::TextError;

/// The schema's bound on `lineage.trace_commitments`.
pub(super) const MAX_COMMITMENTS: usize = 100;

/// Why a receipt was not changed.
#[derive(Debug)]
#[non_exhaustive]
pub enum EditError {
    /// It is not JSON.
    Unreadable(TextError),
    /// It is not a valid receipt.
    Invalid(Issues),
    /// It would not be one after the change, for this reason.
    WouldBeInvalid(Box<EditError>),
    /// It does not match its declared hash. [`Edit::rehash`](super::Edit::rehash) goes ahead.
    Altered(ContentState),
    /// A new hash would void this many signatures. [`Edit::rehash`](super::Edit::rehash) goes ahead.
    VoidsSignatures(usize),
    /// It has another key's signature under this id, and no key set could verify both.
    KeyIdTaken(String),
    /// It cannot be hashed or signed.
    Integrity(awr_sig::Error),
    /// Its version has no trace commitments.
    NeedsV0_3,
    /// The trace that was asked for is not among the spans.
    Spans(spans::Error),
    /// There are no spans to commit to.
    NoSpans,
    /// Neither the spans, the caller nor the receipt name the trace.
    NoTraceId,
    /// There are this many traces, which is more than a receipt can hold.
    TooManyTraces(usize),
    /// It commits to other spans for the trace with this id.
    OtherSpans(String),
}

impl From<awr_sig::Error> for EditError {
    fn from(error: awr_sig::Error) -> Self {
        Self::Integrity(error)
    }
}

impl From<awr_digest::Error> for EditError {
    fn from(error: awr_digest::Error) -> Self {
        Self::Integrity(error.into())
    }
}

impl From<awr_jcs::Error> for EditError {
    fn from(error: awr_jcs::Error) -> Self {
        Self::Integrity(error.into())
    }
}

impl fmt::Display for EditError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreadable(error) => error.fmt(f),
            Self::Invalid(issues) => issues.fmt(f),
            Self::WouldBeInvalid(error) => write!(f, "the result would be invalid: {error}"),
            Self::Altered(state) => write!(
                f,
                "the receipt does not match its declared hash ({}): it was altered",
                state.as_str()
            ),
            Self::VoidsSignatures(1) => f.write_str("a new hash would void the 1 signature"),
            Self::VoidsSignatures(count) => {
                write!(f, "a new hash would void the {count} signatures")
            }
            Self::KeyIdTaken(id) => {
                write!(f, "there is a signature under the id {} that is not this key's", shown(id))
            }
            Self::Integrity(error) => error.fmt(f),
            Self::NeedsV0_3 => f.write_str("trace commitments need v0.3"),
            Self::Spans(error) => error.fmt(f),
            Self::NoSpans => f.write_str("there are no spans to commit to"),
            Self::NoTraceId => f.write_str("the spans name no trace"),
            Self::TooManyTraces(count) => write!(
                f,
                "there are {count} traces, and a receipt commits to {MAX_COMMITMENTS} at most"
            ),
            Self::OtherSpans(id) => {
                write!(f, "the receipt commits to other spans for the trace {}", shown(id))
            }
        }
    }
}

impl std::error::Error for EditError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::Unreadable(error) => Some(error),
            Self::Invalid(issues) => Some(issues),
            Self::WouldBeInvalid(error) => Some(&**error),
            Self::Integrity(error) => Some(error),
            Self::Spans(error) => Some(error),
            _ => None,
        }
    }
}
