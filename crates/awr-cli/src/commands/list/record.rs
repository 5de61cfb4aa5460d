//! A receipt's row as JSON and CSV both spell it.

use awr_model::Standing;
use awr_model::marks::Kind;
use awr_report::totals::{Covers, Spend};
use serde::Serialize;

use super::rows::{Listing, Row};

/// An invalid receipt has only `verdict` and `file`.
#[derive(Serialize, Default)]
pub(super) struct Record<'a> {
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

/// A record for each listed receipt.
pub(super) fn all(listing: &Listing) -> impl Iterator<Item = Record<'_>> {
    let covers = listing.covers();
    let invalid = listing.invalid.iter().map(|origin| Record {
        verdict: Standing::Invalid.as_str(),
        file: origin.to_string(),
        ..Record::default()
    });
    listing.rows.iter().map(move |row| Record::of(row, &covers)).chain(invalid)
}

impl<'a> Record<'a> {
    fn of(row: &'a Row, covers: &Covers<'_>) -> Self {
        let (work, spend) = (&row.work, row.spend(covers));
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
            file: row.origin.to_string(),
        }
    }
}
