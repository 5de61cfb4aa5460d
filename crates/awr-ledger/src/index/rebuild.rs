//! Indexing stored receipts again: all of them after an upgrade, and a key's after it is listed.
//!
//! It goes in small transactions, each of which records how far it got. So imports go on beside
//! it, and any process can take it up where another was stopped.

use awr_model::Digest;

use super::{Indexed, key_columns, rivals};
use crate::db::{Arg, sql};
use crate::lanes::blocking;
use crate::search::{Selection, Span};
use crate::{Error, Ledger, Trust, Usage, Workspace};

/// One transaction takes at most this many receipts, and about this many bytes of them.
const RECEIPTS_AT_ONCE: i64 = 256;
const BYTES_AT_ONCE: i64 = 4 << 20;
/// How many positions are searched at once for the receipts with a term.
const POSITIONS_AT_ONCE: i64 = 4096;

/// A row of `reindexing`.
struct Task {
    workspace: Workspace,
    term: String,
    done: i64,
}

/// A receipt whose entries have changed.
struct Changed {
    place: i64,
    key_columns: [Arg; 2],
    is_new_to_index: bool,
    has_new_summary: bool,
}

impl Ledger {
    /// Checks the stored signatures of every key that a [new policy](Self::set_policy) brought.
    /// `progress` is told how many more receipts were read. It is safe to stop and call again.
    ///
    /// # Errors
    /// The database failed.
    pub async fn reindex(&self, progress: impl FnMut(usize)) -> Result<(), Error> {
        self.reindex_where("", progress).await
    }

    /// Indexes what an earlier release stored. Nothing can be found or imported before that.
    pub(crate) async fn finish_upgrade(&self, progress: impl FnMut(usize)) -> Result<(), Error> {
        self.reindex_where(" AND t.term = ''", progress).await
    }

    async fn reindex_where(
        &self,
        condition: &'static str,
        mut progress: impl FnMut(usize),
    ) -> Result<(), Error> {
        loop {
            let select = sql("SELECT w.number, w.id, w.name, t.term, t.done
                FROM reindexing t, workspaces w WHERE w.number = t.workspace");
            let select = select.push(condition).push(" ORDER BY t.workspace, t.term LIMIT 1");
            let next = self.database.read().await?.optional(select).await?;
            let Some((number, id, name, term, done)) = next else { return Ok(()) };
            let task = Task { workspace: Workspace { number, id, name }, term, done };
            progress(self.advance(&task).await?);
        }
    }

    /// Takes one step, and returns how many receipts it read.
    async fn advance(&self, task: &Task) -> Result<usize, Error> {
        let workspace = &task.workspace;
        let mut connection = self.database.read().await?;
        let usage = workspace.usage(&mut connection).await?;
        let trust = self.policies.at(&mut connection, workspace, usage.policy_version).await?;
        let span = Span { first: task.done + 1, last: task.done + POSITIONS_AT_ONCE };
        let select = sql("SELECT r.place, (SELECT CAST(length(body) AS BIGINT)
            FROM receipt_contents c WHERE c.place = r.place)");
        let selection = Selection::with_term(&task.term);
        let select = selection.rows(select, connection.dialect, workspace, span, false);
        let sizes: Vec<(i64, Option<i64>)> =
            connection.all(select.push(" LIMIT ?").bind(RECEIPTS_AT_ONCE)).await?;

        let (mut places, mut bytes) = (Vec::new(), 0);
        for (place, size) in sizes {
            if bytes < BYTES_AT_ONCE {
                bytes += size.unwrap_or_default();
                places.push(place);
            }
        }
        let done = places.last().map_or(span.last, |last| workspace.position(*last));
        let select =
            sql("SELECT r.place, r.idempotency_key, r.digest, r.signing, c.abstract, c.body
            FROM receipts r, receipt_contents c WHERE c.place = r.place AND r.place");
        let rows = connection.all_in(select, &places).await?;
        drop(connection);

        let (owner, policy) = (workspace.clone(), trust.clone());
        let (changes, entries) = blocking(move || changed(&owner, &policy, rows)).await??;
        self.store_step(task, usage, (done < usage.positions).then_some(done), changes, entries)
            .await?;
        Ok(places.len())
    }

    /// Stores one step, unless another process, a new policy or an erasure came between. `done` is `None`
    /// after the last.
    async fn store_step(
        &self,
        task: &Task,
        read_at: Usage,
        done: Option<i64>,
        changes: Vec<Changed>,
        entries: Vec<(i64, Indexed)>,
    ) -> Result<(), Error> {
        let workspace = &task.workspace;
        let mut transaction = self.database.write().await?;
        let usage = workspace.lock(&mut transaction).await?;
        if usage.policy_version != read_at.policy_version || usage.erased() != read_at.erased() {
            return Ok(());
        }
        let advance = match done {
            Some(done) => sql("UPDATE reindexing SET done = ?").bind(done),
            None => sql("DELETE FROM reindexing"),
        };
        let advance = advance.push(" WHERE workspace = ? AND term = ? AND done = ?");
        if transaction.run(advance.bind(workspace.number).bind(&*task.term).bind(task.done)).await?
            == 0
        {
            return Ok(());
        }

        let settled = rivals::settle(&mut transaction, workspace, &entries).await?;
        if changes.iter().any(|change| change.is_new_to_index) {
            let count = sql("UPDATE workspaces SET works = works + ? WHERE number = ?");
            transaction.run(count.bind(settled.new_works).bind(workspace.number)).await?;
        }
        for (change, (_, entry)) in changes.into_iter().zip(&entries) {
            let [key_hash, digest_hash] = change.key_columns;
            let update = sql("UPDATE receipts SET key_hash = ?, digest_hash = ?, id_hash = ?,
                work_hash = ?, signing = ?, issued_at = ?, cost = ?, rivalry = ? WHERE place = ?")
            .bind(key_hash)
            .bind(digest_hash)
            .bind(entry.work.id_hash)
            .bind(entry.work.work_hash)
            .bind(&*entry.signing.id)
            .bind(&*entry.issued_at)
            .bind(entry.cost)
            .bind(settled.rivalries[&change.place]);
            transaction.run(update.bind(change.place)).await?;
            if change.has_new_summary {
                let update = sql("UPDATE receipt_contents SET abstract = ? WHERE place = ?");
                transaction.run(update.bind(&*entry.summary).bind(change.place)).await?;
            }
        }
        super::write(&mut transaction, workspace, entries).await?;
        transaction.commit().await
    }
}

/// A place, an idempotency key, a digest, a signing, an abstract and a body.
type StoredRow = (i64, String, Vec<u8>, Option<String>, String, Vec<u8>);
type Changes = (Vec<Changed>, Vec<(i64, Indexed)>);

/// The new entries of those rows whose signing is not what the index has.
fn changed(workspace: &Workspace, trust: &Trust, rows: Vec<StoredRow>) -> Result<Changes, Error> {
    let (mut changes, mut entries) = (Vec::new(), Vec::new());
    for (place, key, digest, signing, summary, body) in rows {
        let entry = Indexed::of_stored(workspace, &body, &summary, trust)?;
        if signing.as_ref() != Some(&entry.signing.id) {
            let digest = Digest(digest.try_into().unwrap_or_default());
            changes.push(Changed {
                place,
                key_columns: key_columns(workspace, &key, digest),
                is_new_to_index: signing.is_none(),
                has_new_summary: summary != entry.summary,
            });
            entries.push((place, entry));
        }
    }
    Ok((changes, entries))
}
