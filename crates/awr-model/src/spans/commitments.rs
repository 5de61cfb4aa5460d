//! A receipt's `lineage.trace_commitments`.

use awr_digest::{Commitment, Tree};
use awr_jcs::Value;
use serde::Serialize;

/// The commitments of a valid receipt, each with its trace id.
pub fn commitments(receipt: Value<'_>) -> impl Iterator<Item = (&str, Commitment)> {
    let items = receipt.get("lineage").into_iter().flat_map(|it| it.items("trace_commitments"));
    items.filter_map(|item| item.str("trace_id").zip(Commitment::read(item)))
}

/// The commitment to one tree. It serializes as an item of `lineage.trace_commitments`.
#[derive(Debug, Serialize)]
pub struct CommitmentItem<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    trace_id: Option<&'a str>,
    algorithm: &'static str,
    construction: &'static str,
    root: String,
    leaf_count: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    committed_at: Option<&'a str>,
}

impl<'a> CommitmentItem<'a> {
    /// The item for `tree`. A receipt needs it to have a trace id.
    pub fn new(trace_id: Option<&'a str>, tree: &Tree, committed_at: Option<&'a str>) -> Self {
        Self {
            trace_id,
            algorithm: "sha256",
            construction: Commitment::CONSTRUCTION,
            root: tree.root().to_string(),
            leaf_count: tree.leaf_count(),
            committed_at,
        }
    }
}
