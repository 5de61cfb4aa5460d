//! Counts and costs, of all receipts or of each group.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeMap;

use awr_model::Standing;
use awr_model::receipt::OutcomeStatus;

use super::{Covers, Spend, Work};
use crate::figures::money;

/// What receipts are grouped by.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum By {
    /// [`Work::day`].
    Day,
    /// [`Work::actor`].
    Actor,
    /// [`Work::person`].
    Person,
    /// [`Work::model`].
    Model,
}

/// The sum of some receipts.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Total {
    /// How many are counted.
    pub receipts: usize,
    /// How many of them a trusted key signed.
    pub trusted: usize,
    /// How many have the outcome `succeeded`.
    pub succeeded: usize,
    /// How many have the outcome `failed`.
    pub failed: usize,
    /// How many cost an [unknown](Spend::Unknown) amount, which no sum includes.
    pub unknown_cost: usize,
    sums: BTreeMap<String, Sum>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Sum {
    amount: f64,
    receipts: usize,
}

impl Total {
    /// The sum of `works`, which are each the [revision](awr_model::revision) that counts.
    pub fn of<'a>(works: impl IntoIterator<Item = &'a Work>, covers: &Covers) -> Self {
        let mut total = Self::default();
        for work in works {
            total.add(work, covers);
        }
        total
    }

    /// The sum of each group, in the order of their names. Receipts that name no person, or no
    /// model, are the group `None`.
    pub fn by<'a>(
        by: By,
        works: impl IntoIterator<Item = &'a Work>,
        covers: &Covers,
    ) -> BTreeMap<Option<String>, Self> {
        let mut groups = BTreeMap::<_, Self>::new();
        for work in works {
            let name = match by {
                By::Day => Some(work.day()),
                By::Actor => Some(work.actor.clone()),
                By::Person => work.person.clone(),
                By::Model => work.model.clone(),
            };
            groups.entry(name).or_default().add(work, covers);
        }
        groups.retain(|_, total| total.receipts > 0);
        groups
    }

    /// Counts one more receipt, unless it is altered or badly signed.
    pub fn add(&mut self, work: &Work, covers: &Covers) {
        if work.standing.is_failure() {
            return;
        }
        self.receipts += 1;
        self.trusted += usize::from(work.standing == Standing::Trusted);
        self.succeeded += usize::from(work.outcome == OutcomeStatus::Succeeded);
        self.failed += usize::from(work.outcome == OutcomeStatus::Failed);
        match covers.spend(work) {
            Spend::Known { currency, amount } => {
                let sum = self.sums.entry(currency.clone()).or_default();
                sum.amount += amount;
                sum.receipts += 1;
            }
            Spend::Unknown => self.unknown_cost += 1,
            Spend::None | Spend::Covered => {}
        }
    }

    /// Adds the sum of other receipts.
    pub fn join(&mut self, other: &Self) {
        self.receipts += other.receipts;
        self.trusted += other.trusted;
        self.succeeded += other.succeeded;
        self.failed += other.failed;
        self.unknown_cost += other.unknown_cost;
        for (currency, more) in &other.sums {
            let sum = self.sums.entry(currency.clone()).or_default();
            sum.amount += more.amount;
            sum.receipts += more.receipts;
        }
    }

    /// The cost in one currency.
    pub fn cost_in(&self, currency: &str) -> f64 {
        self.sums.get(currency).map_or(0.0, |sum| sum.amount)
    }

    /// Orders two parts of `whole`: the costlier first, and then the one with more receipts.
    /// Currencies cannot be compared, so a cost is measured in average receipts of its currency.
    pub fn costlier_first(one: &Self, other: &Self, whole: &Self) -> Ordering {
        let by_cost = other.weight_in(whole).total_cmp(&one.weight_in(whole));
        by_cost.then(other.receipts.cmp(&one.receipts))
    }

    fn weight_in(&self, whole: &Self) -> f64 {
        let mut weight = 0.0;
        for (currency, sum) in &self.sums {
            if let Some(all) = whole.sums.get(currency)
                && all.amount > 0.0
            {
                weight += sum.amount / all.amount * all.receipts as f64;
            }
        }
        weight
    }

    /// The cost in each currency, the most used first. Currencies are never converted or mixed.
    /// A sum has 12 significant digits, so that 0.1 and 0.2 make 0.3.
    pub fn costs(&self) -> Vec<(&str, f64)> {
        let mut sums: Vec<_> = self.sums.iter().collect();
        sums.sort_by_key(|(_, sum)| Reverse(sum.receipts));
        let mut costs = Vec::new();
        for (currency, sum) in sums {
            let rounded = format!("{:.11e}", sum.amount).parse().unwrap_or(sum.amount);
            costs.push((currency.as_str(), rounded));
        }
        costs
    }

    /// The costs for people, such as `12.50 USD + 3.00 EUR`. It is empty if none is known.
    pub fn spent(&self) -> String {
        Self::in_a_line(&self.costs())
    }

    pub(crate) fn in_a_line(costs: &[(&str, f64)]) -> String {
        let mut parts = Vec::new();
        for (currency, amount) in costs {
            parts.push(money(*amount, currency));
        }
        parts.join(" + ")
    }
}
