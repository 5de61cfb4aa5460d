#![doc = include_str!("../README.md")]

mod artifacts;
mod attributes;
mod base;
mod cache;
mod committed;
mod content;
mod copy;
mod entry;
mod error;
mod exclude;
mod git;
mod head;
mod index;
mod line_ends;
mod moves;
mod normalize;
mod objects;
mod paths;
mod pattern;
mod progress;
mod repository;
mod scan;
mod snapshot;
mod work;

pub use artifacts::{Artifacts, MAX_ARTIFACTS, Omission, label};
pub use base::{Comparison, Receipts};
pub use cache::Reading;
pub use content::{Hasher, file_digest};
pub use error::Error;
pub use git::Git;
pub use paths::{ATTRIBUTES, ATTRIBUTES_TEXT, RECEIPTS};
pub use pattern::Pattern;
pub use progress::Progress;
pub use repository::Repository;
pub use scan::Caveat;
pub use snapshot::Snapshot;
