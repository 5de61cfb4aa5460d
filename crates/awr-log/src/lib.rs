#![doc = include_str!("../README.md")]

mod answer;
pub mod audit;
mod checkpoint;
mod entry;
mod error;
mod key;
mod policy;
mod proof;
mod signer;
mod text;
pub mod tile;
pub mod witness;

pub use answer::{Answer, Logged};
pub use awr_model::digest::merkle;
pub use checkpoint::{Checkpoint, Cosignature, SignedCheckpoint};
pub use entry::{Entry, Opening, receipt_digest};
pub use error::Error;
pub use key::{LogKey, WitnessKey};
pub use policy::{Accepted, Policy, Witness};
pub use proof::{Inclusion, Proof};
pub use signer::{LogSigner, WitnessSigner};
