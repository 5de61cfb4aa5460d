//! The sums over many receipts. Reports, lists and overviews all take theirs from here.
//!
//! ```
//! use awr_model::Verifier;
//! use awr_model::revision::{Latest, Revision};
//! use awr_report::totals::{By, Covers, Total, Work};
//!
//! # let receipts: [&[u8]; 0] = [];
//! let mut latest = Latest::new();
//! for bytes in receipts {
//!     if let Some(receipt) = Verifier::new().verify(bytes).validated() {
//!         latest.add(Revision::of(receipt), Work::of(receipt));
//!     }
//! }
//! let works = latest.counted();
//! for (day, total) in Total::by(By::Day, works, &Covers::of(works)) {
//!     println!("{day:?}: {} receipts, {}", total.receipts, total.spent());
//! }
//! ```

pub mod csv;
mod record;
mod spend;
mod total;
mod work;

pub use record::Record;
pub use spend::{Covers, Spend, Unpriced};
pub use total::{By, Total};
pub use work::Work;
