//! All that the overview shows, gathered as the receipts stream by. No receipt is kept.

use awr_ledger::Scanned;
use awr_report::totals::{Covers, Spend, Total, Unpriced};

use super::attention::{Attention, Costliest};
use super::groups::Groups;
use super::timeline::Timeline;
use crate::pages::work;

#[derive(Default)]
pub(super) struct Sums {
    pub(super) all: Total,
    pub(super) superseded: usize,
    pub(super) timeline: Timeline,
    pub(super) actors: Groups,
    pub(super) people: Groups,
    pub(super) models: Groups,
    pub(super) attention: Attention,
    pub(super) costliest: Costliest,
    /// Whether a cost is covered is known only at the end, so the totals above take none as covered.
    no_covers: Covers,
    covers: Covers,
    unpriced: Vec<Unpriced>,
}

impl Sums {
    pub(super) fn add(&mut self, mut row: Scanned) {
        if !row.current && !row.verdict.is_failure() {
            self.superseded += 1;
            return;
        }
        let verification = std::mem::take(&mut row.summary.verification);
        let work = work::of(row.summary, row.verdict, row.owner);
        self.attention.add(&row.id, &work, &verification);
        self.timeline.add(&work, &self.no_covers);
        if work.standing.is_failure() {
            return;
        }

        self.all.add(&work, &self.no_covers);
        self.actors.of(Some(&work.actor)).add(&work, &self.no_covers);
        self.people.of(work.person.as_deref()).add(&work, &self.no_covers);
        self.models.of(work.model.as_deref()).add(&work, &self.no_covers);
        self.costliest.add(&row.id, &work);
        self.covers.add(&work);
        if work.spend == Spend::Unknown {
            self.unpriced.push(self.covers.unpriced(&work));
        }
    }

    /// The number of receipts whose cost is in no sum.
    pub(super) fn unknown_costs(&self) -> usize {
        self.unpriced.iter().filter(|unpriced| !self.covers.includes(**unpriced)).count()
    }
}
