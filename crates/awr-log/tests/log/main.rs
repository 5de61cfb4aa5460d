//! The formats, the tree and the audit.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

mod audit;
mod ledger;
mod published;
mod refusals;
mod tree;
