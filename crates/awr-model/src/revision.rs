//! Which of a receipt's revisions counts.
//!
//! Receipts with the same actor and `receipt_id` are revisions of one piece of work. The one with
//! the strongest proof counts, and among equals the one that was issued last. Anyone can copy a
//! receipt, edit it and date it later, so a later date alone displaces nothing that is better proven.
//!
//! ```
//! use awr_model::revision::{Latest, Revision};
//! use awr_model::Verifier;
//!
//! # let receipts: [&[u8]; 0] = [];
//! let mut latest = Latest::new();
//! for (number, bytes) in receipts.into_iter().enumerate() {
//!     if let Some(valid) = Verifier::new().verify(bytes).validated() {
//!         latest.add(Revision::of(valid), number);
//!     }
//! }
//! let counted: Vec<usize> = latest.into_counted();
//! ```

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use crate::receipt::ActorId;
use crate::{Standing, Timestamp, Validated, Value};

/// What tells one piece of work from another. Each actor has its own ids.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct WorkId {
    /// Who did the work.
    pub actor: ActorId,
    /// The actor's id for it.
    pub receipt_id: String,
}

impl WorkId {
    /// The work that a receipt names, whether or not it is valid.
    pub fn of(receipt: Value<'_>) -> Option<Self> {
        let actor = ActorId::of(receipt.get("actor")?)?;
        Some(Self { actor, receipt_id: receipt.str("receipt_id")?.into() })
    }
}

/// Where a revision stands among the others. The greatest counts; of equals, the last to arrive.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    proof: u8,
    issued_at: Option<Timestamp>,
}

/// One revision of one piece of work.
#[derive(Debug, Clone)]
pub struct Revision {
    /// The work.
    pub work: WorkId,
    /// Its place among that work's revisions.
    pub rank: Rank,
}

impl Rank {
    /// That of a revision with this verdict and this `timestamps.issued_at`.
    pub fn new(standing: Standing, issued_at: Option<Timestamp>) -> Self {
        let proof = match standing {
            Standing::Invalid | Standing::Altered | Standing::BadSignature => 0,
            Standing::Unhashed | Standing::Unsigned => 1,
            // Neither a refused signature nor a seal shows who wrote it.
            Standing::Untrusted | Standing::CustodyOnly => 1,
            // Without keys this proves nothing yet, but it may; a stripped copy never will.
            Standing::Unchecked => 2,
            Standing::Signed => 3,
            Standing::Trusted => 4,
        };
        Self { proof, issued_at }
    }
}

impl Revision {
    /// The revision that a valid receipt is.
    pub fn of(receipt: Validated<'_>) -> Self {
        let issued_at = receipt.root().get("timestamps").and_then(|times| times.str("issued_at"));
        Self {
            work: WorkId { actor: receipt.actor(), receipt_id: receipt.receipt_id().into() },
            rank: Rank::new(receipt.standing(), issued_at.and_then(Timestamp::parse)),
        }
    }
}

/// Keeps an item for the revision that counts, of each piece of work.
#[derive(Debug)]
pub struct Latest<T> {
    /// In the order in which each piece of work first came, so that sums come out the same.
    counted: Vec<T>,
    places: HashMap<WorkId, (usize, Rank)>,
}

impl<T> Latest<T> {
    /// With no revisions.
    pub fn new() -> Self {
        Self { counted: Vec::new(), places: HashMap::new() }
    }

    /// Takes the item for one more revision. If the work had another, returns the item of the one
    /// that does not count.
    pub fn add(&mut self, revision: Revision, item: T) -> Option<T> {
        match self.places.entry(revision.work) {
            Entry::Vacant(new) => {
                new.insert((self.counted.len(), revision.rank));
                self.counted.push(item);
                None
            }
            Entry::Occupied(mut known) => {
                let (place, rank) = known.get_mut();
                if revision.rank < *rank {
                    return Some(item);
                }
                *rank = revision.rank;
                Some(std::mem::replace(&mut self.counted[*place], item))
            }
        }
    }

    /// The items of the revisions that count.
    pub fn counted(&self) -> &[T] {
        &self.counted
    }

    /// As [`Latest::counted`], owned.
    pub fn into_counted(self) -> Vec<T> {
        self.counted
    }
}

impl<T> Default for Latest<T> {
    fn default() -> Self {
        Self::new()
    }
}
