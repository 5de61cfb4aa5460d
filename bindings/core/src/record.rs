//! Receipts from an agent's OpenTelemetry trace.

use awr_record::{Prices, Spans, TraceError, TraceTerms};
use serde::{Deserialize, Serialize};

use crate::build::actor_named;
use crate::error::{Error, Result};
use crate::json;

/// The options of `awr trace receipt`, an id and the time.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Options {
    receipt_id: String,
    now_millis: i64,
    trace_id: Option<String>,
    actor: Option<String>,
    intent: Option<String>,
    delegated_by: Option<String>,
    prices: Option<String>,
}

#[derive(Default, Serialize)]
struct Made {
    receipts: Vec<String>,
    note: Option<String>,
}

/// `{receipts, note}`: the texts of the trace's receipts, hashed and unsigned. There are none if
/// the trace is not an agent's. `note` then says so, or else why the cost is unknown.
///
/// # Errors
/// The spans or an option cannot be used, or the spans are not of one trace.
pub fn receipts_from_trace(spans: &[u8], options: &str) -> Result<String> {
    let terms = terms(json::options(options)?)?;
    let mut read = Spans::default();
    read.read(spans).map_err(|error| Error::about("the spans", error))?;
    let mut made = Made::default();
    match read.receipts(terms) {
        Ok(found) => {
            made.receipts = found.drafts.finish()?.into_iter().map(String::from).collect();
            made.note = found.missing_price.map(|why| format!("the cost is unknown: {why}"));
        }
        Err(error @ TraceError::NotGenAi) => made.note = Some(error.to_string()),
        Err(error) => return Err(Error::new(error)),
    }
    Ok(json::write(&made))
}

fn terms(options: Options) -> Result<TraceTerms> {
    let mut terms = TraceTerms::new(options.receipt_id, options.now_millis);
    terms.trace_id = options.trace_id;
    terms.intent = options.intent;
    if let Some(actor) = options.actor {
        terms.actor = Some(actor_named("the actor", &actor)?);
    }
    if let Some(person) = options.delegated_by {
        terms.delegated_by = Some(actor_named("who delegated", &person)?);
    }
    if let Some(text) = options.prices {
        terms.prices = Some(Prices::parse(&text).map_err(|why| Error::about("the prices", why))?);
    }
    Ok(terms)
}
