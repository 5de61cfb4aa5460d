//! Reads receipts as they stream by, and keeps a small row for each piece of work.
//!
//! Filters apply once the revisions are settled. Otherwise a superseded revision would count
//! whenever the one that replaced it did not match.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use awr_model::changes::{self, Change};
use awr_model::revision::{Latest, Revision};
use awr_model::{Standing, Timestamp, TrustState, Validated, Verification, Verifier, marks};
use awr_policy::Policy;
use awr_report::totals::{Covers, Spend, Total, Work};

use super::By;
use super::commit::{Commit, Link};
use super::filter::Filter;
use crate::exit::{Exit, Failure};
use crate::inputs::{Inputs, Origin};

/// One valid receipt.
pub(super) struct Row {
    pub(super) work: Work,
    pub(super) origin: Origin,
    /// Only when a filter reads changes.
    changed: Option<Box<Changed>>,
}

/// What the filters for paths and a commit need to know of a receipt.
struct Changed {
    has_path: bool,
    /// Its changes to paths that the commit changed too.
    in_commit: Vec<Change>,
    /// Whether it approves or rejects exactly the commit's change.
    judges_commit: bool,
    started: i64,
    /// The id of the part before it, if it continues a long receipt.
    continues: Option<String>,
}

/// The answer.
pub(super) struct Listing {
    /// The receipts that pass the filters, oldest first.
    pub(super) rows: Vec<Row>,
    /// The invalid receipts, if they are listed too.
    pub(super) invalid: Vec<Origin>,
    /// Every receipt that failed verification, whatever the filters.
    pub(super) failures: Vec<(Origin, Standing)>,
    /// Every file that was read.
    pub(super) files: Vec<Arc<Path>>,
    pub(super) exit: Exit,
}

pub(super) struct Reader<'a> {
    pub(super) filter: &'a Filter,
    pub(super) policy: Option<&'a Policy>,
}

/// What a thread makes of one receipt.
struct Found {
    origin: Origin,
    standing: Standing,
    exit: Exit,
    valid: Option<(Revision, Row)>,
}

impl Reader<'_> {
    pub(super) fn read(&self, inputs: &Inputs, verifier: &Verifier) -> Result<Listing, Failure> {
        let mut listing = Listing {
            rows: Vec::new(),
            invalid: Vec::new(),
            failures: Vec::new(),
            files: Vec::new(),
            exit: Exit::Success,
        };
        let mut latest = Latest::new();
        let read = inputs.verify(
            verifier,
            &inputs.progress(),
            |origin, verification| self.find(origin, verification),
            |results| {
                for found in results {
                    listing.take(found, &mut latest);
                }
                Ok(())
            },
        );
        read.map_err(Failure::output)?.note();

        let mut rows = latest.into_counted();
        rows.append(&mut listing.rows);
        self.select(&mut rows);
        rows.sort_by_key(|row| row.work.completed);
        listing.rows = rows;
        if !self.filter.admits_invalid() {
            listing.invalid.clear();
        }
        Ok(listing)
    }

    fn find(&self, origin: &Origin, verification: &Verification<'_>) -> Found {
        Found {
            origin: origin.clone(),
            standing: verification.standing(),
            exit: verification.exit_code(false).into(),
            valid: verification.validated().map(|it| (Revision::of(it), self.row(origin, it))),
        }
    }

    fn row(&self, origin: &Origin, receipt: Validated<'_>) -> Row {
        let mut work = Work::of(receipt);
        // The policy's word on whose agent this is beats the receipt's own.
        if let Some(owner) = self.owner(receipt) {
            work.person = Some(owner);
        }
        let changed = self.filter.reads_changes().then(|| Box::new(self.changed(receipt)));
        Row { work, origin: origin.clone(), changed }
    }

    fn owner(&self, receipt: Validated<'_>) -> Option<String> {
        let signers = self.policy?.signers();
        let signatures = receipt.integrity().signatures.iter();
        let mut trusted = signatures.filter(|it| it.trust_state == TrustState::Trusted);
        trusted.find_map(|signature| signers.owner(&signature.key_id)).map(ToString::to_string)
    }

    fn changed(&self, receipt: Validated<'_>) -> Changed {
        let (root, commit) = (receipt.root(), self.filter.commit.as_ref());
        // A list that cannot be read records nothing. It is the gate that refuses one.
        let mut recorded = changes::recorded(root).unwrap_or_default();
        let has_path = self.filter.admits_paths(root, &recorded);
        recorded.retain(|change| commit.is_some_and(|commit| commit.touches(&change.path)));
        recorded.shrink_to_fit();
        let judged = marks::evidence(root, marks::CHANGE);
        let started = root.pointer("/timestamps/started_at").and_then(|time| time.as_str());
        Changed {
            has_path,
            in_commit: recorded,
            judges_commit: commit.is_some_and(|commit| judged == Some(commit.digest)),
            started: started.and_then(Timestamp::parse).map_or(0, |time| time.unix_millis()),
            continues: marks::linked_ids(root, marks::CONTINUES).next().map(String::from),
        }
    }

    /// Keeps the rows that pass every filter.
    fn select(&self, rows: &mut Vec<Row>) {
        if self.filter.reads_changes() {
            let held = self.filter.commit.as_ref().map(|commit| held_by(commit, rows));
            let mut chosen = HashSet::new();
            for (number, row) in rows.iter().enumerate() {
                if row.changed.as_ref().is_some_and(|changed| changed.has_path)
                    && held.as_ref().is_none_or(|held| held.contains(&number))
                {
                    chosen.insert(number);
                }
            }
            add_first_parts(&mut chosen, rows);
            let all = std::mem::take(rows).into_iter().enumerate();
            rows.extend(all.filter(|(number, _)| chosen.contains(number)).map(|(_, row)| row));
        }
        rows.retain(|row| self.filter.admits(&row.work));
    }
}

/// The numbers of the rows that belong to `commit`.
fn held_by(commit: &Commit, rows: &[Row]) -> HashSet<usize> {
    let (mut links, mut judgements) = (Vec::new(), Vec::new());
    for (receipt, row) in rows.iter().enumerate() {
        let Some(changed) = &row.changed else { continue };
        let (standing, completed) = (row.work.standing, row.work.completed);
        for change in &changed.in_commit {
            links.push(Link { receipt, change, standing, started: changed.started, completed });
        }
        if changed.judges_commit {
            judgements.push(receipt);
        }
    }
    let mut held = commit.receipts(links);
    held.extend(judgements);
    held
}

/// Adds the earlier parts of each chosen continuation, since the first part states the cost.
fn add_first_parts(chosen: &mut HashSet<usize>, rows: &[Row]) {
    let mut numbers = HashMap::new();
    for (number, row) in rows.iter().enumerate() {
        numbers.entry((&row.work.actor, &row.work.id)).or_insert(number);
    }
    let mut pending: Vec<usize> = chosen.iter().copied().collect();
    while let Some(number) = pending.pop() {
        let row = &rows[number];
        if let Some(id) = row.changed.as_ref().and_then(|changed| changed.continues.as_ref())
            && let Some(&earlier) = numbers.get(&(&row.work.actor, id))
            && chosen.insert(earlier)
        {
            pending.push(earlier);
        }
    }
}

impl Listing {
    fn take(&mut self, found: Found, latest: &mut Latest<Row>) {
        self.exit = self.exit.min(found.exit);
        if self.files.last().is_none_or(|last| !Arc::ptr_eq(last, &found.origin.path)) {
            self.files.push(found.origin.path.clone());
        }
        if found.standing.is_failure() {
            self.failures.push((found.origin.clone(), found.standing));
        }
        match found.valid {
            None => self.invalid.push(found.origin),
            // It is listed even beside a sound revision, which would otherwise hide it.
            Some((_, row)) if found.standing.is_failure() => self.rows.push(row),
            Some((revision, row)) => drop(latest.add(revision, row)),
        }
    }

    pub(super) fn covers(&self) -> Covers {
        Covers::of(self.works())
    }

    pub(super) fn total(&self) -> Total {
        Total::of(self.works(), &self.covers())
    }

    pub(super) fn groups(&self, by: By) -> BTreeMap<Option<String>, Total> {
        Total::by(by.into(), self.works(), &self.covers())
    }

    fn works(&self) -> impl Iterator<Item = &Work> {
        self.rows.iter().map(|row| &row.work)
    }
}

impl Row {
    /// Its cost, unless it failed verification: nobody can sum a figure that is not shown.
    pub(super) fn spend(&self, covers: &Covers) -> Option<&Spend> {
        (!self.work.standing.is_failure()).then(|| covers.spend(&self.work))
    }
}
