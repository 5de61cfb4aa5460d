//! Reading a whole workspace in order of import, without judging it.

use std::collections::{HashMap, HashSet};

use awr_log::Opening;

use super::rows::custody;
use crate::db::{Connection, sql};
use crate::lanes::Reservation;
use crate::log::opening;
use crate::{Custody, Error, Ledger, Log, Party, Workspace};

/// An excerpt has at most this many receipts, and ends with the one that brings it to this size.
const RECEIPTS_AT_ONCE: i64 = 2000;
const BYTES_AT_ONCE: usize = 4 << 20;

/// A receipt as it was stored.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Archived {
    /// Its id, key and time of import.
    pub custody: Custody,
    /// The ledger's signature over its computed hash, as JSON. An altered receipt has none.
    pub seal: Option<String>,
    /// The index of its entry in the current log, and what opens that.
    pub entry: Option<(u64, Opening)>,
    /// The receipt, byte for byte as it was submitted.
    pub receipt: Vec<u8>,
}

/// Some receipts that follow one another in order of import.
#[derive(Debug)]
pub struct Excerpt {
    /// The receipts. There are none at the end, or where all were erased.
    pub receipts: Vec<Archived>,
    /// How many of the workspace's imports come before the next excerpt.
    pub position: i64,
    /// How many imports the workspace has had, those that were erased included.
    pub total: i64,
    _memory: Reservation,
}

/// What to do where a receipt is gone, and was not erased.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Gaps {
    /// Stop with an [error](Error::Gap), so that no copy passes for a whole one.
    Refuse,
    /// Go on. It is for an audit, which finds the gap by the log.
    Skip,
}

impl Ledger {
    /// The next few megabytes of receipts after the first `skip` imports, with every revision.
    ///
    /// # Errors
    /// The next receipt is [missing](Error::Gap) from the database.
    pub async fn receipts_after(
        &self,
        workspace: &Workspace,
        skip: i64,
        gaps: Gaps,
    ) -> Result<Excerpt, Error> {
        let mut connection = self.database.read().await?;
        let mut total = workspace.usage(&mut connection).await?.positions;
        if gaps == Gaps::Skip && skip >= total - RECEIPTS_AT_ONCE {
            total = total.max(last_position(&mut connection, workspace).await?);
        }
        let log = Log::current(&mut connection, workspace).await?;
        let skip = skip.clamp(0, total);
        let last = total.min(skip + RECEIPTS_AT_ONCE);
        let (after, through) = (workspace.place(skip), workspace.place(last));
        let select = sql("SELECT c.place, CAST(length(c.body) AS BIGINT)
            FROM receipt_contents c CROSS JOIN receipts r
            WHERE r.place = c.place AND c.place > ? AND c.place <= ?");
        let sizes: HashMap<i64, i64> =
            connection.all(select.bind(after).bind(through)).await?.into_iter().collect();
        // These are read second, so that an erasure in between leaves no gap.
        let select = sql("SELECT place FROM erasures WHERE place > ? AND place <= ?");
        let erased: HashSet<(i64,)> =
            connection.all(select.bind(after).bind(through)).await?.into_iter().collect();
        drop(connection);

        let (mut position, mut bytes) = (skip, 0);
        while position < last && bytes < BYTES_AT_ONCE {
            let place = workspace.place(position + 1);
            match sizes.get(&place) {
                Some(&size) => bytes += usize::try_from(size).unwrap_or_default(),
                None if gaps == Gaps::Skip || erased.contains(&(place,)) => {}
                None if position == skip => return Err(Error::Gap(skip + 1)),
                None => break,
            }
            position += 1;
        }

        let party = Party::of(workspace);
        let memory = self.lanes().reserve(party, bytes).await?;
        let select = sql("SELECT r.id, r.idempotency_key, r.imported_at, r.digest, r.slot, r.salt,
            c.seal, CAST(c.body AS ");
        let select = select.push(self.database.dialect.bytes()).push(
            ") FROM receipts r CROSS JOIN receipt_contents c
            WHERE c.place = r.place AND r.place > ? AND r.place <= ? ORDER BY r.place",
        );
        let select = select.bind(after).bind(workspace.place(position));
        let database = self.database.clone();
        let read = async move {
            let mut connection = database.read().await?;
            let rows = connection.all::<Columns>(select).await;
            if bytes > 2 * BYTES_AT_ONCE {
                connection.shrink_buffers();
            }
            rows
        };
        let mut receipts = Vec::new();
        for (id, key, time, digest, slot, salt, seal, receipt) in
            self.lanes().run(party, bytes / 2, read).await?
        {
            let index = slot.and_then(|slot| log.index(slot));
            let entry = index.zip(salt.and_then(|salt| opening(&salt, &id, time)));
            receipts.push(Archived {
                custody: custody(id, key, time, digest),
                seal,
                entry,
                receipt,
            });
        }
        Ok(Excerpt { receipts, position, total, _memory: memory })
    }

    /// How many imports came before the first receipt whose entry is at `index` or later.
    ///
    /// # Errors
    /// The database failed.
    pub async fn imports_before(&self, workspace: &Workspace, index: u64) -> Result<i64, Error> {
        let mut connection = self.database.read().await?;
        // This is read first, so that an import in between is not passed over.
        let total = workspace.usage(&mut connection).await?.positions;
        let log = Log::current(&mut connection, workspace).await?;
        let select = sql("SELECT position FROM log_entries
            WHERE slot BETWEEN ? AND ? AND position IS NOT NULL ORDER BY slot LIMIT 1");
        let first: Option<(i64,)> =
            connection.optional(select.bind(log.slot(index)).bind(log.slot(u64::MAX))).await?;
        Ok(first.map_or(total, |(position,)| position - 1))
    }
}

/// A row that was put in past the workspace's count can be read by its id, so an audit must get it.
async fn last_position(connection: &mut Connection, workspace: &Workspace) -> Result<i64, Error> {
    let select =
        sql("SELECT place FROM receipts WHERE place BETWEEN ? AND ? ORDER BY place DESC LIMIT 1");
    let select = select.bind(workspace.place(0)).bind(workspace.place(i64::MAX));
    Ok(connection.optional(select).await?.map_or(0, |(place,)| workspace.position(place)))
}

type Columns =
    (String, String, i64, Vec<u8>, Option<i64>, Option<Vec<u8>>, Option<String>, Vec<u8>);
