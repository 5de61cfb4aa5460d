#![doc = include_str!("../README.md")]

mod attach;
mod content;
mod digest;
mod error;
pub mod merkle;
mod span_proof;
mod trace;
pub mod tree;

pub use attach::{Signatures, attach};
pub use content::{ContentCheck, ContentState, Declared, content_hash};
pub use digest::{Digest, Encoding};
pub use error::Error;
pub use span_proof::Proof;
pub use trace::{Commitment, Trace, Tree};
