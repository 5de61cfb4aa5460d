//! The little that sums and lists keep of each receipt.

use awr_model::marks::{self, Kind};
use awr_model::receipt::OutcomeStatus;
use awr_model::{ClaimLevel, Standing, Timestamp, Validated, Value};

use super::Spend;
use crate::figures::{clock, date};
use crate::standing;
use crate::text::clipped;

/// Enough of a request to recognise it in a list.
const REQUEST_CHARACTERS: usize = 120;

/// One valid receipt's account of itself. Its text is as the receipt has it, not yet printable.
#[derive(Debug, Clone)]
pub struct Work {
    /// Its `receipt_id`.
    pub id: String,
    /// The verdict on it. No total counts a [failure](Standing::is_failure).
    pub standing: Standing,
    /// Why it is untrusted, if it is, such as `Key ci is revoked.`
    pub distrust: Option<String>,
    /// What it is for.
    pub kind: Kind,
    /// The start of what was asked.
    pub request: String,
    /// Who did the work, as `TYPE:ID`.
    pub actor: String,
    /// The person who did the work or delegated it, as `human:ID`.
    pub person: Option<String>,
    /// The name of the actor's model.
    pub model: Option<String>,
    /// How it ended.
    pub outcome: OutcomeStatus,
    /// The claim level that it states.
    pub claimed: Option<ClaimLevel>,
    /// The highest claim level that it supports.
    pub supported: ClaimLevel,
    /// What it says of its own cost. [`Covers::spend`](super::Covers::spend) also asks the others.
    pub spend: Spend,
    /// The ids of the same actor's receipts whose cost its own includes.
    pub covers: Vec<String>,
    /// When the work ended, in milliseconds since 1970.
    pub completed: i64,
}

impl Work {
    /// Reads the few members from the document, since typing all of it would cost more than
    /// verifying it.
    pub fn of(receipt: Validated<'_>) -> Self {
        Self::read(receipt).expect("the schemas require these members")
    }

    fn read(receipt: Validated<'_>) -> Option<Self> {
        let (root, claims) = (receipt.root(), receipt.claims());
        let (actor, cost, kind) = (root.get("actor")?, root.get("cost")?, Kind::of(root));
        let delegator = root.get("authority").and_then(|authority| authority.get("delegated_by"));
        let completed = root.get("timestamps")?.str("completed_at")?;
        Some(Self {
            id: receipt.receipt_id().into(),
            standing: receipt.standing(),
            distrust: standing::distrust(receipt),
            kind,
            request: clipped(root.get("intent")?.str("summary")?, REQUEST_CHARACTERS),
            actor: spelled(actor)?,
            person: as_person(actor).or_else(|| as_person(delegator?)),
            model: actor.get("model").and_then(|model| model.str("name")).map(String::from),
            outcome: OutcomeStatus::named(root.get("outcome")?.str("status")?)?,
            claimed: claims.claim_level,
            supported: claims.highest_supported_claim_level,
            spend: Spend::stated(kind, cost.str("currency")?, cost.get("total")?.as_f64()?),
            covers: marks::linked_ids(root, marks::COVERS_COST).map(String::from).collect(),
            completed: Timestamp::parse(completed)?.unix_millis(),
        })
    }

    /// The UTC date on which the work ended, such as `2027-01-31`.
    pub fn day(&self) -> String {
        date(self.completed)
    }

    /// The UTC time of day at which the work ended, such as `18:00:00`.
    pub fn time(&self) -> String {
        clock(self.completed)
    }
}

fn spelled(actor: Value<'_>) -> Option<String> {
    Some([actor.str("type")?, actor.str("id")?].join(":"))
}

fn as_person(actor: Value<'_>) -> Option<String> {
    if actor.str("type")? == "human" { spelled(actor) } else { None }
}
