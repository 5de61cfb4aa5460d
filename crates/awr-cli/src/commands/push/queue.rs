//! Keeps a few batches on their way while the next is read.

use std::collections::{HashSet, VecDeque};
use std::fmt;
use std::io::Write;
use std::thread::{Scope, ScopedJoinHandle};

use indicatif::HumanCount;

use super::batch::{Batch, Outgoing, Refusal, Sent};
use super::keeper::Keeper;
use crate::exit::Failure;
use crate::inputs::Progress;
use crate::remote::Client;
use crate::terminal::{BAD, counted};

/// Enough for the server to check one while it commits another.
const MAX_IN_FLIGHT: usize = 6;
/// Past these, refusals are only counted. A full quota refuses every receipt alike.
const MAX_NAMED_REFUSALS: usize = 100;

/// What became of the receipts so far.
#[derive(Default)]
pub(super) struct Tally {
    stored: usize,
    present: usize,
    pub(super) refused: usize,
    /// Of those that were sent or present.
    pub(super) altered: usize,
}

pub(super) struct Queue<'scope, 'env> {
    scope: &'scope Scope<'scope, 'env>,
    client: &'env Client,
    keeper: &'env Keeper,
    progress: &'env Progress,
    tally: &'env mut Tally,
    filling: Batch,
    in_flight: VecDeque<Request<'scope>>,
}

struct Request<'scope> {
    receipt_ids: HashSet<String>,
    thread: ScopedJoinHandle<'scope, Result<Sent, Failure>>,
}

impl<'scope, 'env> Queue<'scope, 'env> {
    pub(super) fn new(
        scope: &'scope Scope<'scope, 'env>,
        client: &'env Client,
        keeper: &'env Keeper,
        progress: &'env Progress,
        tally: &'env mut Tally,
    ) -> Self {
        Self {
            scope,
            client,
            keeper,
            progress,
            tally,
            filling: Batch::default(),
            in_flight: VecDeque::new(),
        }
    }

    pub(super) fn add(&mut self, receipts: Vec<Result<Outgoing, Refusal>>) -> Result<(), Failure> {
        for receipt in receipts {
            match receipt {
                Ok(receipt) => {
                    if !self.filling.has_room_for(&receipt) {
                        self.dispatch()?;
                    }
                    self.tally.altered += usize::from(receipt.is_altered);
                    self.filling.add(receipt);
                }
                Err(refusal) => self.refuse(&refusal),
            }
        }
        Ok(())
    }

    /// Sends what is left, and waits for every answer.
    pub(super) fn finish(mut self) -> Result<(), Failure> {
        if !self.filling.is_empty() {
            self.dispatch()?;
        }
        while !self.in_flight.is_empty() {
            self.wait_for_oldest()?;
        }
        Ok(())
    }

    fn dispatch(&mut self) -> Result<(), Failure> {
        let batch = std::mem::take(&mut self.filling);
        let receipt_ids = batch.receipt_ids();
        // Of two revisions that tie, the later to arrive counts, so neither may overtake the other.
        while self.in_flight.len() >= MAX_IN_FLIGHT
            || self.in_flight.iter().any(|earlier| !earlier.receipt_ids.is_disjoint(&receipt_ids))
        {
            self.wait_for_oldest()?;
        }
        let (client, keeper) = (self.client, self.keeper);
        let thread = self.scope.spawn(move || batch.send(client, keeper));
        self.in_flight.push_back(Request { receipt_ids, thread });
        Ok(())
    }

    fn wait_for_oldest(&mut self) -> Result<(), Failure> {
        let Some(request) = self.in_flight.pop_front() else { return Ok(()) };
        let sent =
            request.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        self.tally.stored += sent.stored;
        self.tally.present += sent.present;
        for refusal in &sent.refusals {
            self.refuse(refusal);
        }
        Ok(())
    }

    fn refuse(&mut self, Refusal { origin, why }: &Refusal) {
        self.tally.refused += 1;
        if self.tally.refused <= MAX_NAMED_REFUSALS {
            let line = format!("{BAD}refused:{BAD:#} {origin}: {why}");
            let _ = self.progress.suspend(|| writeln!(anstream::stderr(), "{line}"));
        }
    }
}

impl Tally {
    pub(super) fn is_empty(&self) -> bool {
        self.stored + self.present + self.refused == 0
    }
}

/// Such as `Pushed 2 new receipts; the server had 40 already.`
impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Pushed {}", counted(self.stored, "new receipt"))?;
        if self.present > 0 {
            write!(f, "; the server had {} already", HumanCount(self.present as u64))?;
        }
        if self.refused > 0 {
            write!(f, "; {} refused", HumanCount(self.refused as u64))?;
        }
        if self.refused > MAX_NAMED_REFUSALS {
            write!(f, ", of which the first {MAX_NAMED_REFUSALS} are named")?;
        }
        f.write_str(".")
    }
}
