//! Spans from the files that tracing tools write: reading them, one Merkle tree for each trace,
//! checking a receipt's commitments, and disclosing one span.
//!
//! ```
//! use awr_model::spans::{Collector, Disclosure};
//! use awr_model::Document;
//!
//! let export = r#"{"resourceSpans": [{"scopeSpans": [{"spans": [
//!     {"traceId": "t", "spanId": "a", "name": "plan"},
//!     {"traceId": "t", "spanId": "b", "name": "edit"}
//! ]}]}]}"#;
//! let mut collector = Collector::exact();
//! collector.read(export.as_bytes())?;
//! let traces = collector.finish()?;
//! let commitment = traces.get("t").ok_or("no such trace")?.tree.commitment();
//! assert_eq!(commitment.leaf_count, Some(2));
//!
//! let span = Document::parse(r#"{"traceId": "t", "spanId": "b", "name": "edit"}"#)?;
//! let file = Disclosure::prove(span.root(), &traces, None)?.to_string();
//! Disclosure::parse(&file)?.verify(&commitment)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod check;
mod commitments;
mod disclosure;
mod error;
mod forms;
mod ids;
mod reader;
mod scanner;
mod search;
mod traces;

pub use check::{TraceCheck, TraceState, check};
pub use commitments::{CommitmentItem, commitments};
pub use disclosure::Disclosure;
pub use error::{Error, ErrorKind};
pub use ids::{normal_id, span_id, trace_id};
pub use reader::{Span, read};
pub use search::Search;
pub use traces::{Collector, NamedTree, Traces};
