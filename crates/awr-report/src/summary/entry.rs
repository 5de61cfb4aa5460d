//! The little that a summary keeps of each receipt.

use std::fmt::Display;

use awr_model::receipt::OutcomeStatus;
use awr_model::{ClaimLevel, Timestamp, Validation, Verification};

use crate::standing::Standing;
use crate::text::clipped;

/// Enough of a request to recognise it in a list.
const REQUEST_CHARACTERS: usize = 120;

/// One receipt's part in a [`Summary`](crate::Summary). It is small, and may be made on any thread.
#[derive(Debug)]
pub struct Entry(pub(super) Result<Work, Refusal>);

/// A valid receipt in which nothing was found wrong.
#[derive(Debug)]
pub(super) struct Work {
    pub(super) id: String,
    pub(super) standing: Standing,
    pub(super) request: String,
    pub(super) actor: String,
    pub(super) outcome: OutcomeStatus,
    pub(super) claimed: Option<ClaimLevel>,
    pub(super) supported: ClaimLevel,
    pub(super) currency: String,
    pub(super) cost: f64,
    pub(super) completed: i64,
    pub(super) issued: i64,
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
        let standing = Standing::of(verification);
        let work = if standing.fails() { None } else { Work::of(verification, standing) };
        Self(work.ok_or_else(|| {
            let reason = match verification.validation() {
                Validation::Unreadable(error) => error.to_string(),
                Validation::Invalid(issues) => {
                    issues.listed().first().map(ToString::to_string).unwrap_or_default()
                }
                Validation::Valid(_) => standing.verdict().detail.as_str().into(),
            };
            Refusal { origin: origin.to_string(), standing, reason }
        }))
    }
}

impl Work {
    /// Reads the few members from the document, since typing all of it would cost more than
    /// verifying it.
    fn of(verification: &Verification<'_>, standing: Standing) -> Option<Self> {
        let (root, claims) = verification.valid()?;
        let (actor, cost, times) = (root.get("actor")?, root.get("cost")?, root.get("timestamps")?);
        let millis = |member| Some(Timestamp::parse(times.str(member)?)?.unix_millis());
        Some(Self {
            id: root.str("receipt_id")?.into(),
            standing,
            request: clipped(root.get("intent")?.str("summary")?, REQUEST_CHARACTERS),
            actor: [actor.str("type")?, actor.str("id")?].join(":"),
            outcome: OutcomeStatus::named(root.get("outcome")?.str("status")?)?,
            claimed: claims.claim_level,
            supported: claims.highest_supported_claim_level,
            currency: cost.str("currency")?.into(),
            cost: cost.get("total")?.as_f64()?,
            completed: millis("completed_at")?,
            issued: millis("issued_at")?,
        })
    }

    /// Of an id's revisions, the greatest counts. Anyone can strip the signatures from a changed
    /// copy and date it later, so that must not displace one whose signature verified.
    pub(super) fn rank(&self) -> impl Ord + use<> {
        (self.standing >= Standing::Signed, self.issued, self.standing)
    }
}
