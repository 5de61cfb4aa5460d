#![doc = include_str!("../README.md")]

mod error;
mod file;
mod requirements;
mod scalars;
mod signers;

pub use error::Error;
pub use file::Policy;
pub use signers::Signers;
