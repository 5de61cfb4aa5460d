//! Benchmarks.

pub(crate) mod server;
