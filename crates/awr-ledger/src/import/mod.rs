//! Exactly-once imports.

mod commit;
mod entry;
mod key;
mod queue;
mod summary;

pub use entry::{Custody, Entry};
pub use key::IdempotencyKey;
pub(crate) use queue::Queue;
pub(crate) use summary::text;
pub use summary::{Abstract, Criteria};

use crate::{Error, Ledger, Time, Workspace};

/// A receipt that is on disk.
#[derive(Debug, Clone)]
pub struct Imported {
    /// The ledger's UUID for it.
    pub id: String,
    /// When it was stored; `None` if an earlier import had stored it under the same key.
    pub imported_at: Option<Time>,
}

/// What became of each entry.
pub(crate) type Outcomes = Vec<Result<Imported, Error>>;

impl Ledger {
    /// Stores `entries` in order, and returns once they are on disk. Concurrent calls share a commit.
    /// One entry's [conflict](Error::KeyConflict) or [excess](Error::OverQuota) does not stop the others.
    ///
    /// # Errors
    /// The queue is [full](Error::Busy), or the database failed.
    pub async fn import(
        &self,
        workspace: &Workspace,
        entries: Vec<Entry>,
    ) -> Result<Vec<Result<Imported, Error>>, Error> {
        if entries.is_empty() {
            return Ok(Vec::new());
        }
        self.queue.submit(workspace.clone(), entries).await
    }
}
