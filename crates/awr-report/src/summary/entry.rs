//! One receipt's part in a summary.

use std::fmt::Display;

use awr_model::revision::Revision;
use awr_model::{Standing, Verification};

use crate::standing;
use crate::totals::Work;

/// One receipt's part in a [`Summary`](crate::Summary). It is small, and may be made on any thread.
#[derive(Debug)]
pub struct Entry(pub(super) Result<(Revision, Work), Refusal>);

/// A receipt that no total may count.
#[derive(Debug)]
pub(super) struct Refusal {
    pub(super) origin: String,
    pub(super) standing: Standing,
    pub(super) reason: String,
}

impl Entry {
    /// The entry for a receipt found at `origin`, which is shown if the receipt fails.
    pub fn of(origin: impl Display, verification: &Verification<'_>) -> Self {
        let standing = verification.standing();
        if let Some(receipt) = verification.validated()
            && !standing.is_failure()
        {
            return Self(Ok((Revision::of(receipt), Work::of(receipt))));
        }
        let reason = verification.validation().first_fault();
        let reason = reason.unwrap_or_else(|| standing::headline(standing).detail.as_str().into());
        Self(Err(Refusal { origin: origin.to_string(), standing, reason }))
    }
}
