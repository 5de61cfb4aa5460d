//! A receipt's row as JSON and CSV both spell it.

use awr_model::Standing;
use awr_model::marks::Kind;
use serde::Serialize;

use super::{Covers, Spend, Work};

/// One row of a list. It serializes as one of `awr list`'s JSON objects.
#[derive(Debug, Default, Serialize)]
pub struct Record<'a> {
    pub(super) completed_at: Option<String>,
    pub(super) verdict: &'static str,
    pub(super) kind: Option<Kind>,
    pub(super) actor: Option<&'a str>,
    pub(super) person: Option<&'a str>,
    pub(super) model: Option<&'a str>,
    pub(super) outcome: Option<&'static str>,
    pub(super) cost: Option<f64>,
    pub(super) currency: Option<&'a str>,
    pub(super) cost_state: Option<&'static str>,
    pub(super) request: Option<&'a str>,
    pub(super) receipt_id: Option<&'a str>,
    pub(super) distrust: Option<&'a str>,
    pub(super) file: String,
}

impl<'a> Record<'a> {
    /// The row of a valid receipt that is found at `place`. One that failed verification has no
    /// cost, so that nobody sums it.
    pub fn of(work: &'a Work, covers: &Covers, place: String) -> Self {
        let spend = (!work.standing.is_failure()).then(|| covers.spend(work));
        let (cost, currency) = match spend {
            Some(Spend::Known { currency, amount }) => (Some(*amount), Some(currency.as_str())),
            _ => (None, None),
        };
        Self {
            completed_at: Some(format!("{}T{}Z", work.day(), work.time())),
            verdict: work.standing.as_str(),
            kind: Some(work.kind),
            actor: Some(&work.actor),
            person: work.person.as_deref(),
            model: work.model.as_deref(),
            outcome: Some(work.outcome.as_str()),
            cost,
            currency,
            cost_state: spend.map(Spend::state),
            request: Some(&work.request),
            receipt_id: Some(&work.id),
            distrust: work.distrust.as_deref(),
            file: place,
        }
    }

    /// The row of an invalid receipt, which has only its verdict and its place.
    pub fn invalid(place: String) -> Self {
        Self { verdict: Standing::Invalid.as_str(), file: place, ..Self::default() }
    }
}
