//! Hashing, signing and committing to spans, on a receipt that exists as JSON. Every other byte of
//! its text stays as it was written, and the result is validated again.
//!
//! ```
//! use awr_model::edit::{Edit, EditError};
//! use awr_model::{SigningKey, sig::Header};
//! # use awr_model::{Builder, receipt::*};
//! # let now = "2027-01-31T09:00:00Z";
//! # let draft = Builder::new("r-1", Actor::new(ActorType::Agent, "a"), "Fix the link", now)
//! #     .action(Action::new("edit", "file.edit", "Replace it", ActionStatus::Planned))
//! #     .evidence(Evidence::new("note", "note", "None yet", now))
//! #     .draft(now);
//! # let json = serde_json::to_vec(&draft)?;
//!
//! let key = SigningKey::from_seed(&[7; 32]);
//! let signed = Edit::open(&json)?.sign(&key, &Header::new("ci"), now)?.text;
//!
//! // An altered receipt is not signed again by accident.
//! let altered = signed.replace("Fix the link", "Fix two links");
//! let refusal = Edit::open(altered.as_bytes())?.sign(&key, &Header::new("ci"), now);
//! assert!(matches!(refusal, Err(EditError::Altered(_))));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod commit;
mod error;
mod receipt;
mod sign;

pub use error::EditError;
pub use receipt::{Edit, Edited};
