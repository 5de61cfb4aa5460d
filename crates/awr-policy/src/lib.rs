#![doc = include_str!("../README.md")]

pub mod change;
mod checks;
mod error;
mod file;
mod judgment;
mod patterns;
mod requirements;
mod rules;
mod ruling;
mod scalars;
mod signers;
mod step;
mod words;

pub use error::Error;
pub use file::{POLICY_PATH, PRICES_PATH, Policy};
pub use judgment::Attestation;
pub use patterns::ActorPattern;
pub use rules::Workspace;
pub use ruling::Ruling;
pub use signers::{Signer, Signers};
pub use step::{Assessment, Decision, Finding, Gate, Judged, Role, Status};
