#![doc = include_str!("../README.md")]

mod advice;
mod assertions;
mod check;
mod engine;
mod explain;
mod format;
mod input;
mod issue;
mod pattern;
mod rule;
mod tape;
mod version;

pub use check::{Scope, Shaped, check, check_review};
pub use format::{Timestamp, is_blank, is_uri_reference};
pub use input::{LIMITS, input_issue};
pub use issue::{Issue, Issues, shown};
pub use version::{INTEGRITY_REPORT_SCHEMA, REVIEW_SCHEMA, Version};
