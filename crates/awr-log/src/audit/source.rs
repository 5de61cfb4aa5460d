//! Where an audit gets a log from: a server, or a copy.

use std::fmt::Display;

use super::Fault;
use crate::tile::Tile;

/// One thing that an audit asks for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Resource {
    /// A checkpoint from before the first receipt was fetched, so that all of its receipts are due.
    /// A server gives its newest.
    Start,
    /// The newest checkpoint. Tiles are asked for at its size.
    Checkpoint,
    /// The newest checkpoint that has cosignatures.
    Witnessed,
    /// A tile, or a bundle of entries.
    Tile(Tile),
    /// The JSON that explains the erasure which the entry at this index records.
    Erasure(u64),
}

/// A log that can be read. Nothing that it gives is believed.
pub trait Source {
    /// Why there was no answer, in words that are safe to print.
    type Error: Display;

    /// The bytes, or `None` if the source says that there is no such thing.
    ///
    /// # Errors
    /// There was no answer. That is never held against the log.
    fn get(&self, resource: Resource) -> Result<Option<Vec<u8>>, Self::Error>;
}

/// Why a log cannot be read any further.
#[derive(Debug)]
pub enum Stop<E> {
    /// What the source gave, or lacks, is wrong.
    Wrong(Fault),
    /// The source gave no answer.
    Unavailable(E),
    /// It is a log of this origin, which is not pinned.
    OtherLog(String),
}

impl<E> From<Fault> for Stop<E> {
    fn from(fault: Fault) -> Self {
        Self::Wrong(fault)
    }
}
