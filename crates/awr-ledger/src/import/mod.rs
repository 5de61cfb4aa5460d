//! Exactly-once imports.

mod commit;
mod entry;
mod held;
mod intake;
mod key;
mod queue;

pub(crate) use commit::Writer;
pub use entry::{Custody, Entry};
pub use intake::Intake;
pub use key::IdempotencyKey;
pub(crate) use queue::Queue;

use crate::{Error, Ledger, Logged, Party, Time, Workspace};

/// While another workspace is active, a large import goes in parts of about this size, so that the
/// other's commits come between them.
const PART_BYTES: usize = 128 << 10;

/// A receipt that is on disk.
#[derive(Debug, Clone)]
pub struct Imported {
    /// The ledger's UUID for it.
    pub id: String,
    /// When it was stored; `None` if an earlier import had stored it under the same key.
    pub imported_at: Option<Time>,
    /// Its entry in the log, if it was stored just now. [`Ledger::logged`] finds an earlier one.
    pub logged: Option<Logged>,
}

impl Imported {
    fn earlier(id: &str) -> Self {
        Self { id: id.to_owned(), imported_at: None, logged: None }
    }
}

/// What became of each entry.
pub(crate) type Outcomes = Vec<Result<Imported, Error>>;

impl Ledger {
    /// Stores `entries` in order, and returns once they are on disk. Concurrent calls share a commit.
    /// One entry's [conflict](Error::KeyConflict) or [excess](Error::OverQuota) does not stop the others.
    ///
    /// # Errors
    /// The queue is [full](Error::Busy), or the database failed. Some entries may have been
    /// stored by then.
    pub async fn import(
        &self,
        workspace: &Workspace,
        entries: Vec<Entry>,
    ) -> Result<Vec<Result<Imported, Error>>, Error> {
        let party = Party::of(workspace);
        let mut left: usize = entries.iter().map(Entry::bytes).sum();
        let is_large = left > PART_BYTES;
        let (mut entries, mut outcomes) = (entries.into_iter(), Vec::new());
        while is_large && left > 0 && self.lanes().is_contended(party) {
            let (mut part, mut bytes) = (Vec::new(), 0);
            while bytes < PART_BYTES
                && let Some(entry) = entries.next()
            {
                bytes += entry.bytes();
                part.push(entry);
            }
            left -= bytes;
            let (queue, workspace) = (self.queue.clone(), workspace.clone());
            let submit = async move { queue.submit(workspace, part).await };
            outcomes.extend(self.lanes().run(party, 0, submit).await?);
        }
        if left > 0 {
            outcomes.extend(self.queue.submit(workspace.clone(), entries.collect()).await?);
        }
        Ok(outcomes)
    }
}
