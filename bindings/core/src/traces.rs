//! Trace commitments and their proofs. Spans come in any form that `awr trace` reads.

use awr_model::edit::{Edit, EditError};
use awr_model::spans::{Collector, CommitmentItem, Disclosure, Traces};

use crate::error::{Error, Result};
use crate::json;

pub(crate) fn read(spans: &[u8], mut collector: Collector) -> Result<Traces> {
    collector.read(spans).map_err(|error| Error::about("the spans", error))?;
    collector.finish().map_err(|error| Error::about("the spans", error))
}

/// A JSON array with the commitment to each trace, or only to the one with `trace_id`.
///
/// # Errors
/// The spans cannot be read or hashed exactly, or lack that trace.
pub fn commitments(spans: &[u8], trace_id: Option<&str>) -> Result<String> {
    let traces = read(spans, Collector::exact())?;
    let mut items = Vec::new();
    for trace in traces.select(trace_id)? {
        items.push(CommitmentItem::new(trace.id.as_deref().or(trace_id), &trace.tree, None));
    }
    Ok(json::write(&items))
}

/// The receipt's text, with those commitments in it.
///
/// # Errors
/// As [`Edit::commit`].
pub fn commit(
    receipt: &[u8],
    spans: &[u8],
    trace_id: Option<&str>,
    rehash: bool,
    now: &str,
) -> Result<String> {
    let traces = read(spans, Collector::exact())?;
    Ok(Edit::open(receipt)?.rehash(rehash).commit(&traces, trace_id, now)?.text)
}

/// The text of the proof file that shows `span` to be one of `spans`.
///
/// # Errors
/// It is not one of them.
pub fn prove(span: &[u8], spans: &[u8]) -> Result<String> {
    let traces = read(spans, Collector::exact())?;
    Ok(Disclosure::prove(json::parse(span)?.root(), &traces, None)?.to_string())
}

/// The proof's span, only if it is in a trace that `receipt` commits to.
///
/// # Errors
/// It is not, or the receipt is invalid or altered.
pub fn check_proof(proof: &[u8], receipt: &[u8]) -> Result<String> {
    let text = awr_model::decode(proof).map_err(|error| Error::about("the proof", error))?;
    let disclosure = Disclosure::parse(&text).map_err(|error| Error::about("the proof", error))?;
    let receipt = Edit::open(receipt)?;
    if receipt.content().state.is_failure() {
        return Err(Error::new(EditError::Altered(receipt.content().state)));
    }
    disclosure.verify_in(receipt.root())?;
    Ok(disclosure.span().source().to_owned())
}
