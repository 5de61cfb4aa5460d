//! What an audit found.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Fault;
use crate::{Cosignature, SignedCheckpoint};

/// Past these, faults are only counted.
const MAX_LISTED: usize = 100;

/// What an audit comes to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// All that was asked for was checked, and holds.
    Holds,
    /// The ledger has a fault.
    Wrong,
    /// No fault was found, and something could not be checked.
    CouldNotCheck,
}

/// Whether the log extends what was seen of it before.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum History {
    /// There was no earlier checkpoint, or the audit did not get that far.
    #[default]
    NotChecked,
    /// It extends every earlier checkpoint.
    Extends {
        /// The size of the largest.
        size: u64,
    },
    /// It does not.
    Broken,
}

/// A logged erasure.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Erasure {
    /// The index of the entry that records it.
    pub index: u64,
    /// The index of the erased receipt's entry.
    pub erased: u64,
    /// When the ledger says that it happened, in Unix milliseconds.
    pub time: u64,
    /// The operator's reason, which the log covers. It is not yet safe to print.
    pub reason: String,
    /// The id that the ledger gives for the receipt. Nothing proves it; it is not yet safe to print.
    pub receipt_id: String,
    /// Whether the receipt was there all the same, as in a copy from before.
    pub still_held: bool,
}

/// The checkpoint that met the quorum of witnesses. The log extends it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Witnessed {
    /// Its size. Entries from this index on are not yet witnessed.
    pub size: u64,
    /// Those of the policy's witnesses.
    pub cosignatures: Vec<Cosignature>,
}

/// Who signed the receipts that match their entries. It has no bearing on the [`Verdict`]: a ledger
/// rightly keeps receipts that nobody trusted signed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Signers {
    /// How many receipts have each [`Standing`](awr_model::Standing), by its name.
    pub verdicts: BTreeMap<&'static str, u64>,
    /// How many receipts each trusted key signed, by its id.
    pub keys: BTreeMap<String, u64>,
}

/// What an audit found. Rely on the counts only if the [`Verdict`] is that it holds.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The log's origin, once its signature was verified.
    pub origin: Option<String>,
    /// The number of entries that were due, once that is known.
    pub size: Option<u64>,
    /// Whether it extends what was seen before.
    pub history: History,
    /// `None` unless a quorum was required, and met.
    pub witnessed: Option<Witnessed>,
    /// The entries before this index, and their receipts, were not checked again.
    pub checked_from: u64,
    /// The receipts that match their entries.
    pub receipts: u64,
    /// The erasures among the checked entries.
    pub erasures: Vec<Erasure>,
    /// The entries before this index are of receipts that the ledger held before it had a log.
    pub backfilled: Option<u64>,
    /// If this log took over from a lost one, the hex SHA-256 of that one's last checkpoint's text.
    pub succeeds: Option<String>,
    /// Entries that came after the audit, or the pull, began. The next audit checks them.
    pub newer_entries: u64,
    /// `None` if no signature was looked at.
    pub signers: Option<Signers>,
    /// The first 100 faults.
    pub faults: Vec<Fault>,
    /// The number of all faults.
    pub fault_count: u64,
    /// What could not be checked and why, in words that are safe to print.
    pub not_checked: Vec<String>,
    /// Checkpoints that the log signed, of which the later does not extend the earlier.
    #[serde(skip)]
    pub evidence: Vec<SignedCheckpoint>,
    #[serde(skip)]
    pub(super) checkpoint: Option<SignedCheckpoint>,
    #[serde(skip)]
    has_fault_in_log: bool,
}

impl Report {
    /// That of an audit which could not start.
    pub fn unavailable(why: impl ToString) -> Self {
        Self { not_checked: vec![why.to_string()], ..Self::default() }
    }

    /// What it comes to.
    pub fn verdict(&self) -> Verdict {
        if self.fault_count > 0 {
            Verdict::Wrong
        } else if self.not_checked.is_empty() && self.checkpoint.is_some() {
            Verdict::Holds
        } else {
            Verdict::CouldNotCheck
        }
    }

    /// The checkpoint to keep for the next audit. There is one only if this audit holds.
    pub fn state(&self) -> Option<&SignedCheckpoint> {
        self.checkpoint.as_ref().filter(|_| self.verdict() == Verdict::Holds)
    }

    /// Says that the receipts turned out to be another log's, as when a successor started during the
    /// audit. Their faults then show nothing. A log that is wrong in itself stays wrong.
    pub fn disown_receipts(&mut self, why: impl ToString) {
        if !self.has_fault_in_log {
            self.faults.clear();
            self.fault_count = 0;
        }
        self.not_checked.push(why.to_string());
    }

    pub(super) fn add_fault(&mut self, fault: Fault) {
        self.has_fault_in_log |= !fault.is_beside_the_log();
        self.fault_count += 1;
        if self.faults.len() < MAX_LISTED {
            self.faults.push(fault);
        }
    }
}
