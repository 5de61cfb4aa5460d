//! One receipt's part in a summary.

use std::fmt::Display;

use awr_model::revision::Revision;
use awr_model::{Standing, Verification};

use crate::standing;
use crate::totals::Work;

/// One receipt's part in a [`Summary`](crate::Summary). It is small, and may be made on any thread.
#[derive(Debug)]
pub struct Entry(pub(super) Result<(Revision, Counted), Refusal>);

/// A receipt that counts, unless another revision displaces it.
#[derive(Debug)]
pub(super) struct Counted {
    pub(super) origin: String,
    pub(super) work: Work,
}

/// A receipt that no total may count.
#[derive(Debug)]
pub(super) struct Refusal {
    pub(super) origin: String,
    pub(super) standing: Standing,
    pub(super) reason: String,
}

impl Entry {
    /// The entry for a receipt found at `origin`, by which the summary names it.
    pub fn of(origin: impl Display, verification: &Verification<'_>) -> Self {
        let standing = verification.standing();
        if let Some(receipt) = verification.validated()
            && !standing.is_failure()
        {
            let counted = Counted { origin: origin.to_string(), work: Work::of(receipt) };
            return Self(Ok((Revision::of(receipt), counted)));
        }
        let reason = verification.validation().first_fault();
        let reason = reason.unwrap_or_else(|| standing::headline(standing).detail.as_str().into());
        Self(Err(Refusal { origin: origin.to_string(), standing, reason }))
    }
}
