//! Audits a ledger against its log, in one pass and in memory that does not grow with the receipts.
//!
//! Start an [`Audit`] on a [`Source`], and only then fetch the receipts. Add each as a [`Held`], in
//! the ledger's order, and finish. Keep [`Report::state`] for the next audit.

mod entries;
mod fault;
mod held;
mod history;
mod report;
mod source;
mod tree;

use entries::Entries;
pub use fault::Fault;
pub use held::{Held, Place};
pub use report::{Erasure, History, Report, Signers, Verdict, Witnessed};
pub use source::{Resource, Source, Stop};
pub use tree::Tree;

use crate::{Policy, SignedCheckpoint};

/// What the auditor brings.
#[derive(Debug, Clone, Copy)]
pub struct Options<'a> {
    /// The log's key, and any quorum of witnesses.
    pub policy: &'a Policy,
    /// The checkpoint of the last audit that held.
    pub state: Option<&'a SignedCheckpoint>,
    /// Other checkpoints that the log must extend, such as those in proofs.
    pub others: &'a [SignedCheckpoint],
    /// Whether to leave out the entries that `state` covers.
    pub only_new: bool,
}

/// An audit under way.
pub struct Audit<'a, S> {
    /// `None` once the log cannot be read any further.
    entries: Option<Entries<'a, S>>,
    report: Report,
}

impl<'a, S: Source> Audit<'a, S> {
    /// Checks the log's checkpoints, and its history.
    pub fn start(source: &'a S, options: &Options<'a>) -> Self {
        let mut audit = Self { entries: None, report: Report::default() };
        match Entries::start(source, options, &mut audit.report) {
            Ok(entries) => audit.entries = Some(entries),
            Err(stop) => audit.stop(stop),
        }
        audit
    }

    /// The receipts of the entries before this index need not be added.
    pub fn first_index(&self) -> u64 {
        self.report.checked_from
    }

    /// The number of entries whose receipts are due; 0 if the audit could not start.
    pub fn size(&self) -> u64 {
        self.report.size.unwrap_or_default()
    }

    /// Whether more receipts would be of no use.
    pub fn has_stopped(&self) -> bool {
        self.entries.is_none()
    }

    /// Checks the ledger's next receipt against its entry.
    pub fn add(&mut self, held: Held) {
        if let Some(entries) = &mut self.entries
            && let Err(stop) = entries.add(held, &mut self.report)
        {
            self.stop(stop);
        }
    }

    /// Ends the audit because the rest of the receipts could not be had. Those are then not missed.
    pub fn interrupt(mut self, why: S::Error) -> Report {
        self.stop(Stop::Unavailable(why));
        self.report
    }

    /// Ends the audit after the last receipt.
    pub fn finish(mut self) -> Report {
        if let Some(entries) = self.entries.take()
            && let Err(stop) = entries.finish(&mut self.report)
        {
            self.stop(stop);
        }
        self.report
    }

    fn stop(&mut self, stop: Stop<S::Error>) {
        self.entries = None;
        match stop {
            Stop::Wrong(fault) => self.report.add_fault(fault),
            Stop::Unavailable(why) => self.report.not_checked.push(why.to_string()),
            Stop::OtherLog(origin) => {
                self.report
                    .not_checked
                    .push(format!("the ledger's log is {origin:?}, which is not pinned"));
            }
        }
    }
}
