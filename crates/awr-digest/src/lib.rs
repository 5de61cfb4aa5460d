#![doc = include_str!("../README.md")]

mod attach;
mod content;
mod digest;
mod error;
mod merkle;
mod trace;
pub mod tree;

pub use attach::{Signatures, attach};
pub use content::{ContentCheck, ContentState, Declared, content_hash};
pub use digest::{Digest, Encoding};
pub use error::Error;
pub use merkle::Proof;
pub use trace::{Commitment, Trace, Tree};
