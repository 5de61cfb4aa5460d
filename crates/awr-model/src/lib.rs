#![doc = include_str!("../README.md")]

mod answer;
pub mod archive;
mod build;
pub mod changes;
pub mod edit;
mod exit;
mod json;
pub mod marks;
pub mod receipt;
pub mod revision;
pub mod spans;
mod standing;
mod text;
mod validated;
mod verification;
mod verifier;
mod words;

pub use answer::Answer;
pub use awr_digest::{self as digest, ContentState, Digest};
pub use awr_jcs::{self as jcs, Document, Value};
pub use awr_schema::{self as schema, Issue, Issues, Timestamp, Version};
pub use awr_semantic::{ClaimLevel, REVIEW_EXTENSION};
pub use awr_sig::{
    self as sig, CryptoState, KeySet, PublicKey, SignatureReport, SigningKey, TrustState,
};
pub use build::{BuildError, Builder, Evaluation, Finished, Verdict};
pub use exit::ExitCode;
pub use json::{IntegrityReport, IssueList};
pub use receipt::{Receipt, Time};
pub use standing::Standing;
pub use text::{MAX_BYTES, TextError, decode};
pub use validated::Validated;
pub use verification::{Claims, Validation, Verification};
pub use verifier::Verifier;
pub use words::counted;

/// The manual's example compiles.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;
