#![doc = include_str!("../README.md")]

mod checks;
mod error;
mod file;
mod gate;
pub mod marks;
mod requirements;
mod rules;
mod scalars;
mod signers;
mod verdict;

pub use error::Error;
pub use file::Policy;
pub use gate::{Gate, Workspace};
pub use signers::Signers;
pub use verdict::{Assessment, Decision, Finding, Judged, Role, Ruling, Verdict};
