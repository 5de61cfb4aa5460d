//! Receipts that are signed, and may not be in their files yet.
//!
//! They are saved with the session's state before any file is written. So a seal that is cut off
//! at any point is either made again from the start or finished from here, and never made twice.

use awr_tree::Repository;
use serde::{Deserialize, Serialize};

use super::disk::{read_if_present, remove};
use super::session::State;
use crate::exit::Failure;
use crate::store::{Part, Store};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Outbox {
    /// Held receipts to move into the working tree.
    released: Vec<String>,
    receipts: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    id: String,
    text: String,
    place: Place,
}

/// Where a receipt is kept.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Place {
    Tree,
    OutsideTree,
}

impl Place {
    pub(super) fn store(self, repository: &Repository) -> Store {
        match self {
            Self::Tree => Store::of(repository),
            Self::OutsideTree => Store::outside_tree(repository),
        }
    }
}

impl Outbox {
    pub(super) fn is_empty(&self) -> bool {
        self.released.is_empty() && self.receipts.is_empty()
    }

    /// Adds a revision of a receipt that is already in `place`.
    pub(super) fn revise(&mut self, part: Part, place: Place) {
        self.receipts.push(Entry { id: part.id, text: part.text, place });
    }

    /// Writes the files. It can be repeated.
    pub(super) fn deliver(&self, repository: &Repository) -> Result<(), Failure> {
        let (tree, outside) = (Store::of(repository), Store::outside_tree(repository));
        for id in &self.released {
            let path = outside.path(id);
            if let Some(bytes) = read_if_present(&path)? {
                tree.put(&Part { id: id.clone(), text: String::from_utf8_lossy(&bytes).into() })?;
                remove(&path)?;
            }
        }
        for Entry { id, text, place } in &self.receipts {
            place.store(repository).put(&Part { id: id.clone(), text: text.clone() })?;
        }
        Ok(())
    }
}

impl State {
    /// Where a receipt of this session that records no change goes: into the working tree only
    /// if the session's work is there, so that the gate sees all that this work cost.
    pub(super) fn place_without_changes(&self, repository: &Repository) -> Place {
        match &self.published {
            Some(id) if Store::of(repository).path(id).exists() => Place::Tree,
            _ => Place::OutsideTree,
        }
    }

    /// Queues new receipts. Going into the working tree, they take the held ones along.
    pub(super) fn queue(&mut self, parts: Vec<Part>, place: Place) {
        if place == Place::Tree {
            self.outbox.released.append(&mut self.held);
        }
        for part in parts {
            match place {
                Place::Tree => self.published = Some(part.id.clone()),
                Place::OutsideTree => self.held.push(part.id.clone()),
            }
            self.outbox.receipts.push(Entry { id: part.id, text: part.text, place });
        }
    }
}
