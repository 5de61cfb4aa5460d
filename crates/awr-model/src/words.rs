//! Wording that the crates above share.

use std::fmt::Display;

/// `1 receipt`, `2 receipts`. The count is shown as given, so a caller may group its digits first.
pub fn counted(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    let plural = if count == "1" { "" } else { "s" };
    format!("{count} {noun}{plural}")
}
