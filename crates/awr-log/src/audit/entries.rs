//! The audit of entries: each is a receipt that the ledger gives, in order, or has a later erasure.

use std::collections::{BTreeMap, HashSet};

use awr_model::{Digest, Document, Standing, schema};

use super::history::Head;
use super::{Erasure, Fault, Held, History, Options, Report, Resource, Source, Stop};
use crate::merkle::Edge;
use crate::{Entry, Policy, text};

/// With so many faults, no newer checkpoint is fetched: a ledger that is wrong already could make
/// us ask once for every receipt.
const MAX_FAULTS_TO_CATCH_UP: u64 = 100;

/// Walks through the entries beside the receipts. It keeps only what is unusual.
pub(super) struct Entries<'a, S> {
    source: &'a S,
    policy: &'a Policy,
    head: Head<'a, S>,
    /// Of the entries read so far.
    edge: Edge,
    /// The receipts of the entries before this index are due.
    due: u64,
    /// The entries of receipts that did not come, and that no erasure has explained yet.
    missing: BTreeMap<u64, Digest>,
    /// The entries that are no receipts, or are erased already.
    not_erasable: HashSet<u64>,
    unknown_kinds: u64,
}

impl<'a, S: Source> Entries<'a, S> {
    pub(super) fn start(
        source: &'a S,
        options: &Options<'a>,
        report: &mut Report,
    ) -> Result<Self, Stop<S::Error>> {
        let mut head = Head::start(source, options, report)?;
        let mut edge = Edge::new();
        if let Some(state) = options.state
            && options.only_new
            && matches!(report.history, History::Extends { .. })
        {
            edge = head.tree.edge_of(state.unverified())?;
        }
        head.tree.check_end(&edge)?;
        report.checked_from = edge.size();
        Ok(Self {
            source,
            policy: options.policy,
            head,
            edge,
            due: report.size.unwrap_or_default(),
            missing: BTreeMap::new(),
            not_erasable: HashSet::new(),
            unknown_kinds: 0,
        })
    }

    pub(super) fn add(&mut self, held: Held, report: &mut Report) -> Result<(), Stop<S::Error>> {
        // The ledger may have grown since its checkpoint was fetched.
        if held.index.is_some_and(|index| index >= self.head.tree.size()) {
            self.catch_up(report)?;
        }
        let Some(index) = held.index.filter(|&index| index < self.head.tree.size()) else {
            report.add_fault(Fault::NotLogged { receipt: held.name() });
            return Ok(());
        };
        if index < report.checked_from {
            return Ok(());
        }

        let is_in_order = index >= self.edge.size();
        self.due = self.due.max(index + 1);
        self.read_up_to(index + 1, report)?;
        let logged = self.missing.remove(&index).map(Entry::Receipt);
        if !is_in_order {
            report.add_fault(Fault::OutOfOrder { index, receipt: held.name() });
        } else if logged.is_none() || logged != held.entry {
            report.add_fault(Fault::Altered { index, receipt: held.name() });
        } else {
            report.receipts += 1;
            if let Some(standing) = held.standing {
                count_signers(standing, held.signers, report);
            }
        }
        Ok(())
    }

    pub(super) fn finish(mut self, report: &mut Report) -> Result<(), Stop<S::Error>> {
        self.read_up_to(self.head.tree.size(), report)?;
        // A receipt may have been erased after the checkpoint was fetched, and before its own turn.
        if !self.missing.is_empty() {
            self.catch_up(report)?;
            self.read_up_to(self.head.tree.size(), report)?;
        }
        for &index in self.missing.keys() {
            report.add_fault(Fault::Missing { index });
        }
        if self.unknown_kinds > 0 {
            let count = self.unknown_kinds;
            report.not_checked.push(format!("{count} of the entries need a newer version of awr"));
        }
        report.newer_entries = self.edge.size().saturating_sub(report.size.unwrap_or_default());
        Ok(())
    }

    fn catch_up(&mut self, report: &mut Report) -> Result<(), Stop<S::Error>> {
        if report.fault_count >= MAX_FAULTS_TO_CATCH_UP {
            return Ok(());
        }
        self.head.refresh(self.source, self.policy, report)
    }

    fn read_up_to(&mut self, end: u64, report: &mut Report) -> Result<(), Stop<S::Error>> {
        while self.edge.size() < end {
            let index = self.edge.size();
            let entry = self.head.tree.next_entry(&mut self.edge)?;
            match entry {
                Entry::Receipt(hash) => {
                    if index < self.due {
                        self.missing.insert(index, hash);
                    }
                    continue;
                }
                Entry::Erasure { index: erased, time, .. } => {
                    self.erase(index, &entry, erased, time, report)?;
                }
                Entry::EndOfBackfill { .. } => report.backfilled = Some(index),
                Entry::Successor(hash) => report.succeeds = Some(hash.to_string()),
                Entry::Unknown(_) => self.unknown_kinds += 1,
            }
            self.not_erasable.insert(index);
        }
        Ok(())
    }

    /// Takes account of `entry`, at `index`, which says that the entry `erased` was erased.
    fn erase(
        &mut self,
        index: u64,
        entry: &Entry,
        erased: u64,
        time: u64,
        report: &mut Report,
    ) -> Result<(), Stop<S::Error>> {
        if erased >= index || !self.not_erasable.insert(erased) {
            report.add_fault(Fault::FalseErasure { index, erased });
            return Ok(());
        }
        let was_due = (report.checked_from..self.due).contains(&erased);
        let still_held = self.missing.remove(&erased).is_none() && was_due;
        let answer = self.source.get(Resource::Erasure(index)).map_err(Stop::Unavailable)?;
        match answer.as_deref().and_then(Explanation::parse) {
            Some(Explanation { receipt_id, reason, salt })
                if Entry::erasure(erased, time, &salt, &reason) == *entry =>
            {
                report.erasures.push(Erasure {
                    index,
                    erased,
                    time,
                    reason,
                    receipt_id,
                    still_held,
                });
            }
            _ => report.add_fault(Fault::Reason { index }),
        }
        Ok(())
    }
}

fn count_signers(standing: Standing, key_ids: Vec<String>, report: &mut Report) {
    let signers = report.signers.get_or_insert_default();
    *signers.verdicts.entry(standing.as_str()).or_default() += 1;
    for key_id in key_ids {
        *signers.keys.entry(key_id).or_default() += 1;
    }
}

/// What a ledger says of an erasure.
struct Explanation {
    receipt_id: String,
    reason: String,
    salt: [u8; 32],
}

impl Explanation {
    fn parse(json: &[u8]) -> Option<Self> {
        let document = Document::from_utf8(json, schema::LIMITS).ok()?;
        let root = document.root();
        Some(Self {
            receipt_id: root.str("receipt_id").unwrap_or_default().into(),
            reason: root.str("reason")?.into(),
            salt: text::from_base64(root.str("salt")?)?.try_into().ok()?,
        })
    }
}
