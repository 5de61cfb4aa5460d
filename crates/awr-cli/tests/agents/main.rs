//! Recording agents: their hooks, from `awr init` to the gate.
#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

mod captures;
mod cost;
mod faults;
mod privacy;
mod project;
mod sessions;
mod setup;
#[path = "../support/mod.rs"]
mod support;
mod trace;
mod turns;
