#![doc = include_str!("../README.md")]
#![expect(clippy::missing_errors_doc, reason = "every error is a `Failure`, ready to print")]

mod diagnostic;
pub mod exit;
pub mod faults;
pub mod files;
pub mod inputs;
pub mod key_source;
pub mod keys;
mod located;
pub mod log_policy;
pub mod policy_file;
pub mod proofs;
pub mod spans;
pub mod terminal;
mod verify;

pub use located::Located;
pub use verify::{Args, main};
