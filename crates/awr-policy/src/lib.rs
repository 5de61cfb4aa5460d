#![doc = include_str!("../README.md")]

mod checks;
mod error;
mod file;
mod gate;
mod requirements;
mod rules;
mod scalars;
mod signers;
mod verdict;

use awr_model::marks;
pub use error::Error;
pub use file::Policy;
pub use gate::{Gate, Workspace};
pub use signers::Signers;
pub use verdict::{Assessment, Decision, Finding, Judged, Role, Ruling, Verdict};
