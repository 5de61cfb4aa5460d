#![doc = include_str!("../README.md")]

mod check;
mod claim;
mod criteria;
mod findings;
mod records;
mod review;

pub use check::{Valid, check};
pub use claim::ClaimLevel;
pub use review::{REVIEW_EXTENSION, check_review, check_review_in};
