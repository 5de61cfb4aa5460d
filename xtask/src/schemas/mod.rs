//! The source of the files in `schema/`.
//!
//! The order of required members, and of all members, decides which issue is reported first.

mod parts;
mod receipt;
mod report;
mod review;

use serde_json::Value;

/// Every schema, by file name.
pub(crate) fn all() -> Vec<(String, Value)> {
    let receipts =
        (1..=3).map(|minor| (format!("receipt.v0.{minor}.json"), receipt::schema(minor)));
    let others = [
        ("review.v1.json".to_owned(), review::schema()),
        ("integrity-report.v0.1.json".to_owned(), report::schema()),
    ];
    receipts.chain(others).collect()
}
