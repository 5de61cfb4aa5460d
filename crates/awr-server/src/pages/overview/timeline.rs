//! Sums over time, in periods that grow until there are few enough for a chart.

use std::collections::BTreeMap;

use awr_model::Standing;
use awr_model::receipt::OutcomeStatus;
use awr_report::figures::{MILLIS_A_DAY, clock, date};
use awr_report::totals::{Covers, Total, Work};

use crate::pages::filter::{Filter, WORDS};

const HOUR: i64 = MILLIS_A_DAY / 24;
/// 1970 began on a Thursday, and a week begins on Monday.
const ORIGIN: i64 = -3 * MILLIS_A_DAY;

/// The length of a period, its name, and the most periods of it that a chart has. Each length is a
/// multiple of the one before, so periods join without being split. The last spans any two times.
const STEPS: [(i64, &str, i64); 7] = [
    (HOUR, "hour", 48),
    (MILLIS_A_DAY, "day", 100),
    (7 * MILLIS_A_DAY, "week", 105),
    (28 * MILLIS_A_DAY, "4 weeks", 105),
    (364 * MILLIS_A_DAY, "52 weeks", 105),
    (3640 * MILLIS_A_DAY, "520 weeks", 105),
    (36_400 * MILLIS_A_DAY, "5,200 weeks", i64::MAX),
];

#[derive(Default)]
pub(super) struct Timeline {
    /// The index in [`STEPS`].
    step: usize,
    /// By their start. One without receipts is absent.
    periods: BTreeMap<i64, Period>,
}

pub(super) struct Period {
    pub(super) total: Total,
    /// Of the receipts that count.
    pub(super) outcomes: BTreeMap<OutcomeStatus, usize>,
    /// Of failures too, in the order of [`Standing::ALL`].
    pub(super) verdicts: [usize; Standing::ALL.len()],
    /// When its first and its last receipt's work ended.
    first: i64,
    last: i64,
}

impl Timeline {
    pub(super) fn is_empty(&self) -> bool {
        self.periods.is_empty()
    }

    pub(super) fn add(&mut self, work: &Work, covers: &Covers) {
        let start = self.start_of(work.completed);
        let period = self.periods.entry(start).or_insert_with(|| Period::at(work.completed));
        period.add(work, covers);
        while self.length() > STEPS[self.step].2 {
            self.step += 1;
            for (start, short) in std::mem::take(&mut self.periods) {
                let start = self.start_of(start);
                self.periods.entry(start).or_insert_with(|| Period::at(short.first)).join(short);
            }
        }
    }

    fn start_of(&self, time: i64) -> i64 {
        time - (time - ORIGIN).rem_euclid(STEPS[self.step].0)
    }

    /// The number of periods from the first to the last.
    fn length(&self) -> i64 {
        match (self.periods.first_key_value(), self.periods.last_key_value()) {
            (Some((first, _)), Some((last, _))) => (last - first) / STEPS[self.step].0 + 1,
            _ => 0,
        }
    }

    /// Such as `day`.
    pub(super) fn unit(&self) -> &'static str {
        STEPS[self.step].1
    }

    /// Every period in order under its label, those without receipts too.
    pub(super) fn columns(&self) -> Vec<(String, Option<&Period>)> {
        let first = self.periods.keys().next().copied().unwrap_or_default();
        let mut columns = Vec::new();
        for index in 0..self.length() {
            let start = first + index * STEPS[self.step].0;
            let label = match self.step {
                0 => format!("{} {:.5}", date(start), clock(start)),
                _ => date(start),
            };
            columns.push((label, self.periods.get(&start)));
        }
        columns
    }

    /// `filter`, narrowed to the receipts of `period`.
    pub(super) fn narrow(&self, filter: &Filter, period: &Period) -> Filter {
        // Whole days read better, but would widen a filter that has a time of day.
        let bounds = [filter.get("since"), filter.get("until"), filter.get(WORDS)];
        let has_time = bounds.into_iter().flatten().any(|text| text.contains(':'));
        if self.step == 0 || has_time {
            filter.with("since", instant(period.first)).with("until", instant(period.last))
        } else {
            filter.with("since", date(period.first)).with("until", date(period.last))
        }
    }
}

fn instant(millis: i64) -> String {
    match millis.rem_euclid(1000) {
        0 => format!("{}T{}Z", date(millis), clock(millis)),
        fraction => format!("{}T{}.{fraction:03}Z", date(millis), clock(millis)),
    }
}

impl Period {
    fn at(time: i64) -> Self {
        let verdicts = Default::default();
        Self {
            total: Total::default(),
            outcomes: BTreeMap::new(),
            verdicts,
            first: time,
            last: time,
        }
    }

    fn add(&mut self, work: &Work, covers: &Covers) {
        self.first = self.first.min(work.completed);
        self.last = self.last.max(work.completed);
        self.total.add(work, covers);
        if !work.standing.is_failure() {
            *self.outcomes.entry(work.outcome).or_default() += 1;
        }
        if let Some(index) = Standing::ALL.iter().position(|it| *it == work.standing) {
            self.verdicts[index] += 1;
        }
    }

    fn join(&mut self, other: Self) {
        self.first = self.first.min(other.first);
        self.last = self.last.max(other.last);
        self.total.join(&other.total);
        for (outcome, count) in other.outcomes {
            *self.outcomes.entry(outcome).or_default() += count;
        }
        for (own, count) in self.verdicts.iter_mut().zip(other.verdicts) {
            *own += count;
        }
    }
}
