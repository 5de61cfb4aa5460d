//! Making receipts.

mod builder;
mod evaluation;
mod finished;

pub use builder::Builder;
pub use evaluation::{Evaluation, Verdict};
pub use finished::{BuildError, Finished};
