//! Fetching stored receipts and verifying them, in bounded memory.

use std::sync::Arc;

use awr_model::Digest;

use super::Listed;
use crate::db::{Connection, sql};
use crate::index::rivals::{self, Work};
use crate::lanes::blocking;
use crate::log::index_in;
use crate::{Custody, Error, IdempotencyKey, Ledger, Party, Time, Trust, Workspace};

/// Larger bodies are fetched one at a time.
const SMALL_BYTES: i64 = 32 << 10;
const ROWS_AT_ONCE: usize = 128;

/// A stored receipt that has not been verified yet.
pub(super) struct Row {
    pub(super) place: i64,
    pub(super) custody: Custody,
    pub(super) seal: Option<String>,
    pub(super) log_index: Option<u64>,
    pub(super) work: Work,
    pub(super) current: bool,
    /// Its abstract as it was imported, as JSON.
    pub(super) summary: String,
    pub(super) size: usize,
    /// `None` for a large one.
    pub(super) body: Option<Vec<u8>>,
}

/// The columns of `receipts` that make a [`Custody`].
pub(super) fn custody(id: String, key: String, imported_at: i64, digest: Vec<u8>) -> Custody {
    Custody {
        receipt_id: id,
        idempotency_key: IdempotencyKey(key),
        imported_at: Time(imported_at),
        digest: Digest(digest.try_into().unwrap_or_default()).to_string(),
    }
}

/// The rows at `places`, in that order.
pub(super) async fn read(
    connection: &mut Connection,
    workspace: &Workspace,
    trust: &Trust,
    places: &[i64],
) -> Result<Vec<Row>, Error> {
    type Columns = (
        i64,
        String,
        String,
        i64,
        Vec<u8>,
        i64,
        i64,
        i64,
        String,
        Option<String>,
        i64,
        Option<i64>,
        Option<Vec<u8>>,
    );
    let select = sql("SELECT r.place, r.id, r.idempotency_key, r.imported_at, r.digest, r.id_hash,
            r.work_hash, r.rivalry, c.abstract, c.seal, CAST(length(c.body) AS BIGINT), r.slot,
            CASE WHEN length(c.body) <= ? THEN CAST(c.body AS ");
    let select = select.bind(SMALL_BYTES).push(connection.dialect.bytes());
    let select = select
        .push(") END FROM receipts r, receipt_contents c WHERE c.place = r.place AND r.place");
    let found: Vec<Columns> = connection.all_in(select, places).await?;

    let (mut rows, mut revisions) = (Vec::new(), Vec::new());
    for (
        place,
        id,
        key,
        time,
        digest,
        id_hash,
        work_hash,
        rivalry,
        summary,
        seal,
        size,
        slot,
        body,
    ) in found
    {
        let (work, size) = (Work { id_hash, work_hash }, size.try_into().unwrap_or(usize::MAX));
        let custody = custody(id, key, time, digest);
        revisions.push((place, work, rivalry));
        let log_index = slot.map(index_in);
        rows.push(Row {
            place,
            custody,
            seal,
            log_index,
            work,
            current: false,
            summary,
            size,
            body,
        });
    }
    let current = rivals::current_among(connection, workspace, trust, revisions).await?;
    for row in &mut rows {
        row.current = current.contains(&row.place);
    }
    rows.sort_by_cached_key(|row| places.iter().position(|place| *place == row.place));
    Ok(rows)
}

impl Ledger {
    /// The receipts at `places`, in that order, with their checks and decisions.
    pub(crate) async fn listed(
        &self,
        workspace: &Workspace,
        trust: &Arc<Trust>,
        places: &[i64],
    ) -> Result<Vec<Listed>, Error> {
        let mut listed = self.judge_places(workspace, trust, places).await?;
        self.add_judgments(workspace, trust, &mut listed).await?;
        Ok(listed)
    }

    pub(super) async fn judge_places(
        &self,
        workspace: &Workspace,
        trust: &Arc<Trust>,
        places: &[i64],
    ) -> Result<Vec<Listed>, Error> {
        let mut listed = Vec::new();
        for some in places.chunks(ROWS_AT_ONCE) {
            let job = judge_small(self.clone(), workspace.clone(), trust.clone(), some.to_vec());
            for (row, small) in self.lanes().run(Party::of(workspace), 0, job).await? {
                listed.push(match small {
                    Some(judged) => judged,
                    None => self.judge_row(workspace, trust, row).await?.0,
                });
            }
        }
        Ok(listed)
    }

    /// Verifies one row, and gives its body too.
    pub(super) async fn judge_row(
        &self,
        workspace: &Workspace,
        trust: &Arc<Trust>,
        mut row: Row,
    ) -> Result<(Listed, Vec<u8>), Error> {
        if let Some(body) = row.body.take() {
            return Ok((Listed::judge(&row, &body, trust), body));
        }
        let (database, trust, size) = (self.database.clone(), trust.clone(), row.size);
        let job = async move {
            let select = sql("SELECT CAST(body AS ").push(database.dialect.bytes());
            let select = select.push(") FROM receipt_contents WHERE place = ?").bind(row.place);
            let mut connection = database.read().await?;
            let (body,): (Vec<u8>,) = connection.one(select).await?;
            connection.shrink_buffers();
            drop(connection);
            blocking(move || (Listed::judge(&row, &body, &trust), body)).await
        };
        self.lanes().run(Party::of(workspace), size, job).await
    }
}

/// The rows at `places`, and beside each small one what verifying it found.
async fn judge_small(
    ledger: Ledger,
    workspace: Workspace,
    trust: Arc<Trust>,
    places: Vec<i64>,
) -> Result<Vec<(Row, Option<Listed>)>, Error> {
    let rows = read(&mut ledger.database.read().await?, &workspace, &trust, &places).await?;
    blocking(move || {
        let mut judged = Vec::new();
        for mut row in rows {
            let listed = row.body.take().map(|body| Listed::judge(&row, &body, &trust));
            judged.push((row, listed));
        }
        judged
    })
    .await
}
