//! Reading a whole workspace in order of import, without judging it.

use super::rows::custody;
use crate::db::sql;
use crate::lanes::Reservation;
use crate::{Custody, Error, Ledger, Party, Workspace};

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
    /// The receipt, byte for byte as it was submitted.
    pub receipt: Vec<u8>,
}

/// Some receipts that follow one another in order of import.
#[derive(Debug)]
pub struct Excerpt {
    /// The receipts; none at the end.
    pub receipts: Vec<Archived>,
    /// How many of the workspace's receipts come before the next excerpt.
    pub position: i64,
    /// How many the workspace has.
    pub total: i64,
    _memory: Reservation,
}

impl Ledger {
    /// The next few megabytes of receipts after the first `skip`, with every revision.
    ///
    /// # Errors
    /// The next receipt is [missing](Error::Gap) from the database.
    pub async fn receipts_after(&self, workspace: &Workspace, skip: i64) -> Result<Excerpt, Error> {
        let mut connection = self.database.read().await?;
        let total = workspace.usage(&mut connection).await?.receipts;
        let skip = skip.clamp(0, total);
        let select = sql("SELECT c.place, CAST(length(c.body) AS BIGINT)
            FROM receipt_contents c CROSS JOIN receipts r
            WHERE r.place = c.place AND c.place > ? AND c.place <= ? ORDER BY c.place");
        let last = total.min(skip + RECEIPTS_AT_ONCE);
        let select = select.bind(workspace.place(skip)).bind(workspace.place(last));
        let sizes: Vec<(i64, i64)> = connection.all(select).await?;
        drop(connection);

        let (mut position, mut bytes) = (skip, 0);
        for (place, size) in sizes {
            if bytes >= BYTES_AT_ONCE || place != workspace.place(position + 1) {
                break;
            }
            position += 1;
            bytes += usize::try_from(size).unwrap_or_default();
        }
        if position == skip && skip < total {
            return Err(Error::Gap(skip + 1));
        }

        let party = Party::of(workspace);
        let memory = self.lanes().reserve(party, bytes).await?;
        let select =
            sql("SELECT r.id, r.idempotency_key, r.imported_at, r.digest, c.seal, CAST(c.body AS ")
                .push(self.database.dialect.bytes())
                .push(
                    ") FROM receipts r CROSS JOIN receipt_contents c
                WHERE c.place = r.place AND r.place > ? AND r.place <= ? ORDER BY r.place",
                );
        let select = select.bind(workspace.place(skip)).bind(workspace.place(position));
        let database = self.database.clone();
        let read = async move { database.read().await?.all(select).await };
        let mut receipts = Vec::new();
        for (id, key, time, digest, seal, receipt) in
            self.lanes().run(party, bytes / 2, read).await?
        {
            receipts.push(Archived { custody: custody(id, key, time, digest), seal, receipt });
        }
        Ok(Excerpt { receipts, position, total, _memory: memory })
    }
}
