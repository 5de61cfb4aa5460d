//! What the Python and JavaScript packages share: bytes in, JSON out.
//!
//! Every rule is a library's. This crate only reads arguments, calls the library and writes its
//! answer. It reads no file, clock or socket, and makes no random number.
//!
//! ```
//! let verifier = awr_bindings::Verifier::new(&[], None, false)?;
//! assert_eq!(verifier.verify(b"{}").verdict, "invalid");
//! # Ok::<(), awr_bindings::Error>(())
//! ```

mod archive;
mod build;
pub mod drop_in;
mod error;
mod gate;
mod json;
mod keys;
mod record;
mod report;
mod sign;
pub mod traces;
mod verifier;

pub use archive::Archive;
pub use awr_model::MAX_BYTES;
pub use awr_report::STYLESHEET;
pub use build::{build, new_id};
pub use error::{Error, Result};
pub use gate::gate;
pub use json::canonical_json;
pub use keys::{SigningKey, describe_public_key};
pub use record::receipts_from_trace;
pub use report::Reporter;
pub use sign::{add_signature, attach_hash, content_hash, message_to_sign, sign};
pub use verifier::{Verified, Verifier};
