//! The receipts that someone should look at: those with something wrong, and the costliest.

use std::collections::BTreeMap;

use awr_model::Standing;
use awr_model::marks::Kind;
use awr_model::receipt::OutcomeStatus;
use awr_report::figures::{count, date, stated_money};
use awr_report::totals::{Spend, Total, Work};
use maud::{Markup, html};

use super::counted_by;
use crate::pages::LIST;
use crate::pages::cells::{self, printable, shown};
use crate::pages::filter::Filter;

const EXAMPLES: usize = 2;
const COSTLIEST: usize = 5;

/// Most pressing first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Concern {
    FailedVerification,
    UntrustedSigner,
    Rejected,
    FailedWork,
    SucceededDespiteChecks,
    Blocked,
}

impl Concern {
    /// `verification` is the status that the receipt gives its own checks.
    fn all_of(work: &Work, verification: &str) -> impl Iterator<Item = Self> {
        let sound = !work.standing.is_failure();
        let succeeded = work.outcome == OutcomeStatus::Succeeded;
        let found = [
            (Self::FailedVerification, !sound),
            (Self::UntrustedSigner, work.standing == Standing::Untrusted),
            (Self::Rejected, sound && work.kind == Kind::Rejection),
            (Self::FailedWork, sound && work.outcome == OutcomeStatus::Failed),
            (Self::SucceededDespiteChecks, sound && succeeded && verification == "failed"),
            (Self::Blocked, sound && work.outcome == OutcomeStatus::Blocked),
        ];
        found.into_iter().filter_map(|(concern, holds)| holds.then_some(concern))
    }

    /// Its tone, its words, and `filter` narrowed to its receipts.
    fn describe(self, filter: &Filter) -> (&'static str, &'static str, Filter) {
        let sound = counted_by(filter);
        match self {
            Self::FailedVerification => {
                let failed = filter.with("trust", "failed").with("revisions", "all");
                ("bad", "Altered or badly signed", failed)
            }
            Self::UntrustedSigner => {
                ("bad", "Signed by a key that is not trusted", filter.with("trust", "untrusted"))
            }
            Self::Rejected => {
                ("open", "Changes that were rejected", sound.with("kind", "rejection"))
            }
            Self::FailedWork => {
                ("open", "Work or checks that failed", sound.with("outcome", "failed"))
            }
            Self::SucceededDespiteChecks => {
                let narrowed = sound.with("outcome", "succeeded").with("verification", "failed");
                ("open", "Claims success, though its own checks failed", narrowed)
            }
            Self::Blocked => ("open", "Work that was blocked", sound.with("outcome", "blocked")),
        }
    }
}

/// A receipt that the page names.
struct Example {
    /// The ledger's.
    id: String,
    work: Work,
}

impl Example {
    fn link(&self, filter: &Filter) -> Markup {
        html! { a href=(filter.url(&format!("{LIST}/{}", self.id))) dir="auto" { (printable(&self.work.request, 100)) } }
    }
}

/// For each concern, its number of receipts and the latest to be imported.
#[derive(Default)]
pub(super) struct Attention(BTreeMap<Concern, (usize, Vec<Example>)>);

impl Attention {
    pub(super) fn add(&mut self, id: &str, work: &Work, verification: &str) {
        for concern in Concern::all_of(work, verification) {
            let (receipts, examples) = self.0.entry(concern).or_default();
            *receipts += 1;
            if examples.len() < EXAMPLES {
                examples.push(Example { id: id.into(), work: work.clone() });
            }
        }
    }

    pub(super) fn card(&self, filter: &Filter) -> Markup {
        html! {
            section #attention .card {
                div.title {
                    h3 { "Needs attention" }
                    @if self.0.is_empty() { span.tally { "Nothing is altered, distrusted, rejected, failed or blocked." } }
                }
                @if !self.0.is_empty() {
                    ul.attention {
                        @for (concern, (receipts, examples)) in &self.0 {
                            @let (tone, words, narrowed) = concern.describe(filter);
                            li {
                                span.badge.(tone) { (count(*receipts)) }
                                a.name href=(narrowed.url(LIST)) { (words) }
                                div.examples { @for example in examples { (example.link(&narrowed)) } }
                            }
                        }
                    }
                }
            }
        }
    }
}

/// In each currency, the few largest costs, largest first.
#[derive(Default)]
pub(super) struct Costliest(BTreeMap<String, Vec<(f64, Example)>>);

impl Costliest {
    pub(super) fn add(&mut self, id: &str, work: &Work) {
        let Spend::Known { currency, amount } = &work.spend else { return };
        let largest = self.0.entry(currency.clone()).or_default();
        let place = largest.partition_point(|(other, _)| other >= amount);
        if place < COSTLIEST && *amount > 0.0 {
            largest.insert(place, (*amount, Example { id: id.into(), work: work.clone() }));
            largest.truncate(COSTLIEST);
        }
    }

    /// `all` gives the order of the currencies. Each after the first shows only its largest.
    pub(super) fn card(&self, all: &Total, filter: &Filter) -> Markup {
        let mut rows = Vec::new();
        for (index, (currency, _)) in all.costs().into_iter().enumerate() {
            let largest = self.0.get(currency).into_iter().flatten();
            for (amount, example) in largest.take(if index == 0 { COSTLIEST } else { 1 }) {
                rows.push((stated_money(*amount, currency), example));
            }
        }
        html! {
            @if !rows.is_empty() {
                section #costliest .card {
                    div.title { h3 { "Costliest work" } }
                    ul.items {
                        @for (cost, example) in rows {
                            li {
                                strong.status { (cost) }
                                div.body {
                                    p.name dir="auto" { (example.link(filter)) }
                                    p.aside { (shown(&example.work.actor, 60)) " · " (date(example.work.completed)) }
                                }
                                div { (cells::verdict(example.work.standing)) }
                            }
                        }
                    }
                }
            }
        }
    }
}
