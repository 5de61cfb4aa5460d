//! A receipt's trace commitments, against the spans of `--spans`.

use awr_model::Value;
use awr_model::digest::{Commitment, Trace, Tree};
use serde::Serialize;

use crate::exit::Exit;
use crate::spans::{self, Traces};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum TraceState {
    Verified,
    /// The spans of this trace are not the committed ones.
    Mismatch,
    /// Spans were given, and none of this trace. Withholding all must not be easier than one.
    NoSpans,
    /// It commits to no spans, and there are none.
    Empty,
    /// No spans were given.
    NotChecked,
}

/// What was found about one commitment.
#[derive(Serialize)]
pub(super) struct TraceCheck<'a> {
    pub(super) trace_id: &'a str,
    pub(super) state: TraceState,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) leaf_count: Option<u64>,
    /// The number of spans that were given for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) span_count: Option<u64>,
}

pub(super) fn check<'a>(receipt: Value<'a>, traces: Option<&Traces>) -> Vec<TraceCheck<'a>> {
    let check = |(trace_id, commitment): (_, Commitment)| {
        let found = traces.map(|traces| compare(trace_id, &commitment, traces));
        let (state, span_count) = found.unzip();
        let state = state.unwrap_or(TraceState::NotChecked);
        TraceCheck { trace_id, state, leaf_count: commitment.leaf_count, span_count }
    };
    spans::commitments(receipt).map(check).collect()
}

fn compare(id: &str, commitment: &Commitment, traces: &Traces) -> (TraceState, u64) {
    let tree = match (traces.get(id), traces.all()) {
        (Some(trace), _) => Some(&trace.tree),
        // A receipt may call a trace by another name than its spans do.
        (None, [only]) => Some(&only.tree).filter(|tree| commitment.holds(tree)),
        (None, _) => None,
    };
    let count = tree.map_or(0, Tree::leaf_count);
    let state = match tree.filter(|_| count > 0) {
        Some(tree) if commitment.holds(tree) => TraceState::Verified,
        Some(_) => TraceState::Mismatch,
        None if commitment.holds(&Trace::new().finish()) => TraceState::Empty,
        None => TraceState::NoSpans,
    };
    (state, count)
}

/// What the checks earn. With `required`, the spans must prove something.
pub(super) fn exit(checks: &[TraceCheck<'_>], required: bool) -> Exit {
    let any = |state| checks.iter().any(|check| check.state == state);
    if any(TraceState::Mismatch) || any(TraceState::NoSpans) {
        Exit::Integrity
    } else if required && !any(TraceState::Verified) {
        Exit::Unmet
    } else {
        Exit::Success
    }
}
