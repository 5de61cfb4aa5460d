//! The report on many receipts.

mod charts;
mod entry;
mod named;

use std::collections::HashMap;

use awr_model::Standing;
use awr_model::revision::Latest;

use crate::figures::{count, counted, date};
use crate::text::joined;
use crate::totals::Work;
use crate::view::{Badge, Finding, Part, Report, Tile, Tone};
pub use entry::Entry;
use entry::{Counted, Refusal};
use named::MAX_NAMED;

/// Totals over many receipts.
///
/// Each piece of work counts once, by the [revision](awr_model::revision) that counts. A receipt
/// that is invalid, altered or badly signed is listed, and counts in no total.
#[derive(Debug, Default)]
pub struct Summary {
    latest: Latest<Counted>,
    superseded: usize,
    /// The first of the superseded.
    displaced: Vec<Counted>,
    failures: HashMap<Standing, usize>,
    refusals: Vec<Refusal>,
}

impl Summary {
    /// Takes one more receipt. Of two revisions that tie, the one added later counts.
    pub fn add(&mut self, entry: Entry) {
        match entry.0 {
            Ok((revision, receipt)) => {
                if let Some(displaced) = self.latest.add(revision, receipt) {
                    self.superseded += 1;
                    if self.superseded <= MAX_NAMED {
                        self.displaced.push(displaced);
                    }
                }
            }
            Err(refusal) => {
                let count = self.failures.entry(refusal.standing).or_default();
                *count += 1;
                if *count <= MAX_NAMED {
                    self.refusals.push(refusal);
                }
            }
        }
    }

    /// The report on all that were added.
    pub fn report(&self) -> Report {
        let ends = self.latest.counted().iter().map(|it| it.work.completed);
        let period =
            ends.clone().min().zip(ends.max()).map(|(first, last)| (date(first), date(last)));
        let subtitle = period.map_or_else(String::new, |(first, last)| match first == last {
            true => format!("Work completed on {first}"),
            false => format!("Work completed from {first} to {last}"),
        });
        Report {
            title: counted(self.read(), "agent work receipt").into(),
            subtitle: subtitle.into(),
            verdict: self.verdict(),
            verified: self.verified(),
            claimed: (!self.latest.counted().is_empty())
                .then(|| charts::claimed(self.latest.counted())),
        }
    }

    fn works(&self) -> Vec<&Work> {
        self.latest.counted().iter().map(|it| &it.work).collect()
    }

    fn failed(&self) -> usize {
        self.failures.values().sum()
    }

    fn read(&self) -> usize {
        self.latest.counted().len() + self.superseded + self.failed()
    }

    fn count_of(&self, standing: Standing) -> usize {
        self.latest.counted().iter().filter(|it| it.work.standing == standing).count()
    }

    fn failure_tally(&self) -> Option<String> {
        joined(
            Standing::ALL.map(|standing| {
                Some(format!("{} {standing}", count(*self.failures.get(&standing)?)))
            }),
        )
    }

    fn verdict(&self) -> Finding {
        let (all, trusted) = (self.latest.counted().len(), self.count_of(Standing::Trusted));
        let (tone, headline, detail) = match self.failure_tally() {
            Some(tally) => (
                Tone::Bad,
                format!("{} failed verification", counted(self.failed(), "receipt")),
                format!("{tally}. No total below counts them."),
            ),
            None if all == 0 => (Tone::Open, "No receipts".into(), "Nothing was verified.".into()),
            None if trusted == all => (
                Tone::Good,
                "All intact, and signed by trusted keys".into(),
                "A signer stands behind each receipt that is counted.".into(),
            ),
            None => (
                Tone::Open,
                format!("No failures, but {} not signed by a trusted key", count(all - trusted)),
                "Without one, nothing shows who wrote a receipt.".into(),
            ),
        };
        Finding { state: Badge::new(tone, headline), detail: detail.into() }
    }

    fn verified(&self) -> Part {
        let all = self.latest.counted().len();
        let signed = self.count_of(Standing::Signed) + self.count_of(Standing::Trusted);
        let share = |label, number, detail| {
            let tone = if number == all && all > 0 { Tone::Good } else { Tone::Open };
            Tile::new(
                label,
                Badge::new(tone, format!("{} of {}", count(number), count(all))),
                detail,
            )
        };
        let repeats = format!("{} superseded or repeated", count(self.superseded));
        let failed = Badge::new(
            if self.failed() > 0 { Tone::Bad } else { Tone::Plain },
            count(self.failed()),
        );
        let tiles = vec![
            Tile::new("Counted", Badge::new(Tone::Plain, count(all)), repeats),
            Tile::new("Left out", failed, "Invalid, altered or badly signed"),
            share("Signed", signed, "Verified, and not distrusted"),
            share("Trusted", self.count_of(Standing::Trusted), "With a trusted signer"),
        ];
        let failures = named::failures(&self.refusals, &self.failures).tally(self.failure_tally());
        let sections = [
            (self.failed() > 0).then_some(failures),
            named::untrusted(self.latest.counted()),
            (all > 0).then(|| charts::proof(&self.works())),
            named::unproven(self.latest.counted()),
            named::superseded(&self.displaced, self.superseded),
        ];
        Part {
            heading: "What was verified",
            note: "Each piece of work counts once, by its latest and best-proven revision.".into(),
            void: false,
            tiles,
            sections: sections.into_iter().flatten().collect(),
        }
    }
}
