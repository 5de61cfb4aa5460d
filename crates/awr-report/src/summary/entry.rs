//! The little that a summary keeps of each receipt.

use std::fmt::Display;

use awr_model::receipt::OutcomeStatus;
use awr_model::revision::Revision;
use awr_model::{ClaimLevel, Standing, Timestamp, Validated, Verification};

use crate::standing;
use crate::text::clipped;

/// Enough of a request to recognise it in a list.
const REQUEST_CHARACTERS: usize = 120;

/// One receipt's part in a [`Summary`](crate::Summary). It is small, and may be made on any thread.
#[derive(Debug)]
pub struct Entry(pub(super) Result<(Revision, Work), Refusal>);

/// A valid receipt in which nothing was found wrong.
#[derive(Debug)]
pub(super) struct Work {
    pub(super) id: String,
    pub(super) standing: Standing,
    /// Why it is untrusted, if it is.
    pub(super) distrust: Option<String>,
    pub(super) request: String,
    pub(super) actor: String,
    pub(super) outcome: OutcomeStatus,
    pub(super) claimed: Option<ClaimLevel>,
    pub(super) supported: ClaimLevel,
    pub(super) currency: String,
    pub(super) cost: f64,
    pub(super) completed: i64,
}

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
            && let Some(work) = Work::of(receipt)
        {
            return Self(Ok((Revision::of(receipt), work)));
        }
        let reason = verification.validation().first_fault();
        let reason = reason.unwrap_or_else(|| standing::headline(standing).detail.as_str().into());
        Self(Err(Refusal { origin: origin.to_string(), standing, reason }))
    }
}

impl Work {
    /// Reads the few members from the document, since typing all of it would cost more than
    /// verifying it.
    fn of(receipt: Validated<'_>) -> Option<Self> {
        let (root, claims) = (receipt.root(), receipt.claims());
        let (actor, cost, times) = (root.get("actor")?, root.get("cost")?, root.get("timestamps")?);
        let millis = |member| Some(Timestamp::parse(times.str(member)?)?.unix_millis());
        Some(Self {
            id: root.str("receipt_id")?.into(),
            standing: receipt.standing(),
            distrust: standing::distrust(receipt),
            request: clipped(root.get("intent")?.str("summary")?, REQUEST_CHARACTERS),
            actor: [actor.str("type")?, actor.str("id")?].join(":"),
            outcome: OutcomeStatus::named(root.get("outcome")?.str("status")?)?,
            claimed: claims.claim_level,
            supported: claims.highest_supported_claim_level,
            currency: cost.str("currency")?.into(),
            cost: cost.get("total")?.as_f64()?,
            completed: millis("completed_at")?,
        })
    }
}
