//! A receipt's trace commitments, against the spans that are at hand.

use awr_digest::{Commitment, Trace};
use awr_jcs::Value;
use serde::Serialize;

use super::commitments::commitments;
use super::traces::Traces;

/// Whether the spans at hand are the committed ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TraceState {
    /// They are.
    Verified,
    /// The spans of this trace are not the committed ones.
    Mismatch,
    /// Spans were given, and none of this trace.
    NoSpans,
    /// It commits to no spans, and there are none.
    Empty,
    /// No spans were given.
    NotChecked,
}

impl TraceState {
    /// Whether the spans contradict the receipt. Withholding all of a trace's spans fails, as
    /// withholding one does.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Mismatch | Self::NoSpans)
    }
}

/// What was found about one commitment. It serializes as an item of `awr-verify --json`'s
/// `trace_commitments`.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct TraceCheck<'a> {
    /// The trace, as the receipt calls it.
    pub trace_id: &'a str,
    /// Whether its spans are the committed ones.
    pub state: TraceState,
    /// The number of spans that the receipt states, if it does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub leaf_count: Option<u64>,
    /// The number of spans that were given for it, if any were given at all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub span_count: Option<u64>,
}

/// Checks each commitment of a valid `receipt`. This says nothing of its hash or signatures.
pub fn check<'a>(receipt: Value<'a>, traces: Option<&Traces>) -> Vec<TraceCheck<'a>> {
    let mut checks = Vec::new();
    for (trace_id, commitment) in commitments(receipt) {
        let (state, span_count) = match traces {
            Some(traces) => {
                let (state, count) = compare(trace_id, &commitment, traces);
                (state, Some(count))
            }
            None => (TraceState::NotChecked, None),
        };
        checks.push(TraceCheck { trace_id, state, leaf_count: commitment.leaf_count, span_count });
    }
    checks
}

/// The state, and the number of spans that were given for this trace.
fn compare(id: &str, commitment: &Commitment, traces: &Traces) -> (TraceState, u64) {
    let trace = match (traces.get(id), traces.all()) {
        (Some(trace), _) => Some(trace),
        // A receipt may call a trace by another name than its spans do.
        (None, [only]) if commitment.holds(&only.tree) => Some(only),
        (None, _) => None,
    };
    if let Some(trace) = trace
        && trace.tree.leaf_count() > 0
    {
        let holds = commitment.holds(&trace.tree);
        let state = if holds { TraceState::Verified } else { TraceState::Mismatch };
        return (state, trace.tree.leaf_count());
    }
    if commitment.holds(&Trace::new().finish()) {
        return (TraceState::Empty, 0);
    }
    (TraceState::NoSpans, 0)
}
