//! Starting a log: for a new workspace, for one from before there were logs, or as a successor.
//!
//! The receipts that are there already go in by small transactions, each of which records how far
//! it got. The workspace takes no import until the last.

use awr_log::merkle::Edge;
use awr_log::{Checkpoint, Entry, LogSigner};
use awr_model::Digest;

use super::{Log, Logs, opening};
use crate::db::{Connection, sql};
use crate::secret::{random, salts};
use crate::{Error, Ledger, Time, Workspace, erase};

/// An origin need not resolve, and this one never can.
const DEFAULT_PREFIX: &str = "awr.invalid";
const RECEIPTS_AT_ONCE: i64 = 4096;

/// Gives a workspace that has no log an empty one. The transaction must hold the lock on
/// administration.
pub(crate) async fn create(
    transaction: &mut Connection,
    logs: &Logs,
    workspace: &Workspace,
) -> Result<(), Error> {
    logs.keys.check_secret(transaction).await?;
    insert(transaction, logs, workspace, DEFAULT_PREFIX).await
}

async fn insert(
    transaction: &mut Connection,
    logs: &Logs,
    workspace: &Workspace,
    default_prefix: &str,
) -> Result<(), Error> {
    let has_receipts = workspace.lock(transaction).await?.receipts > 0;
    let (id, seed) = (Digest(*random()?).to_string()[..32].to_owned(), random()?);
    let prefix = logs.origin_prefix.as_deref().unwrap_or(default_prefix);
    let origin = format!("{}/{id}", prefix.trim_end_matches('/'));
    let signer = LogSigner::from_seed(&origin, &seed)
        .map_err(|error| Error::Invalid(format!("the log's origin cannot be used: {error}")))?;
    let (number,): (i64,) =
        transaction.one(sql("SELECT COALESCE(MAX(number), 0) + 1 FROM logs")).await?;
    let insert = sql("INSERT INTO logs VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL, 0, ?, NULL)")
        .bind(number)
        .bind(workspace.number)
        .bind(&*id)
        .bind(signer.key().to_string())
        .bind(logs.keys.to_store(&id, &seed))
        .bind(i64::from(logs.keys.has_secret()))
        .bind(Vec::new())
        .bind(signer.sign(0, Edge::new().root()).to_string())
        .bind(has_receipts.then_some(0));
    transaction.run(insert).await.map(drop)
}

impl Ledger {
    /// Gives each workspace a log if it has none, and finishes every back-fill.
    pub(crate) async fn start_logs(&self, mut progress: impl FnMut(usize)) -> Result<(), Error> {
        let without_log = "NOT EXISTS (SELECT 1 FROM logs l WHERE l.workspace = w.number)";
        for workspace in self.workspaces_where(without_log).await? {
            let mut transaction = self.database.write().await?;
            transaction.run(transaction.dialect.lock_administration()).await?;
            let own = sql("workspace = ?").bind(workspace.number);
            if Log::all(&mut transaction, own).await?.is_empty() {
                create(&mut transaction, &self.logs, &workspace).await?;
            }
            transaction.commit().await?;
        }
        let unfinished = "number IN (SELECT workspace FROM logs
            WHERE backfilled IS NOT NULL AND seed IS NOT NULL AND halted IS NULL)";
        for workspace in self.workspaces_where(unfinished).await? {
            match self.backfill(&workspace, &mut progress).await {
                // The ledger must still open, since only then can such a log be replaced.
                Err(Error::Halted { .. } | Error::LogSecret) => {}
                result => result?,
            }
        }
        Ok(())
    }

    async fn workspaces_where(&self, condition: &'static str) -> Result<Vec<Workspace>, Error> {
        let select = sql("SELECT number, id, name FROM workspaces w WHERE ").push(condition);
        let rows = self.database.read().await?.all(select.push(" ORDER BY number")).await?;
        Ok(rows.into_iter().map(|(number, id, name)| Workspace { number, id, name }).collect())
    }

    /// Ends the workspace's log and starts a successor, with a new origin and key. Its first entry
    /// names the last known checkpoint of the old one, and every erasure and stored receipt follows.
    /// `progress` is told how many more are in.
    ///
    /// # Errors
    /// The ledger's logs have a [secret](Error::LogSecret), and this process has none. A new one
    /// will do.
    pub async fn restart_log(
        &self,
        workspace: &Workspace,
        progress: impl FnMut(usize),
    ) -> Result<Log, Error> {
        let mut transaction = self.database.write().await?;
        transaction.run(transaction.dialect.lock_administration()).await?;
        workspace.lock(&mut transaction).await?;
        if !self.logs.keys.has_secret() {
            self.logs.keys.check_secret(&mut transaction).await?;
        }
        let old = Log::current(&mut transaction, workspace).await?;
        let mut last: Checkpoint = old.checkpoint.unverified().clone();
        for ((size, root), _) in self.logs.guard.heads(&old)? {
            if size > last.size {
                (last.size, last.root) = (size, root);
            }
        }
        let retire = sql("UPDATE logs SET seed = NULL WHERE number = ?").bind(old.number);
        transaction.run(retire).await?;
        let prefix = last.origin.strip_suffix(&old.id).unwrap_or(DEFAULT_PREFIX);
        insert(&mut transaction, &self.logs, workspace, prefix).await?;
        let mut appender = self.logs.open_to_backfill(&mut transaction, workspace).await??;
        appender.push(&Entry::Successor(Digest::of(last.to_string())), None);
        erase::log_again(&mut transaction, workspace, &mut appender).await?;
        let tree = appender.sign(&mut transaction).await?;
        self.logs.commit(transaction, &[tree]).await?;
        let noted = self.logs.guard.note_ending(&old);
        self.backfill(workspace, progress).await?;
        noted?;
        self.log(workspace).await
    }

    async fn backfill(
        &self,
        workspace: &Workspace,
        mut progress: impl FnMut(usize),
    ) -> Result<(), Error> {
        while let Some(count) = self.backfill_step(workspace).await? {
            progress(count);
        }
        Ok(())
    }

    /// Returns how many receipts it added, or `None` if the back-fill had ended.
    ///
    /// An entry gets the digest that was stored at import. So a body that was edited since then
    /// fails every audit, where a digest of today's body would vouch for the edit.
    async fn backfill_step(&self, workspace: &Workspace) -> Result<Option<usize>, Error> {
        let mut transaction = self.database.write().await?;
        let positions = workspace.lock(&mut transaction).await?.positions;
        let mut appender = self.logs.open_to_backfill(&mut transaction, workspace).await??;
        let Some(done) = appender.log.backfilled else { return Ok(None) };
        let last = positions.min(done + RECEIPTS_AT_ONCE);
        let select = sql("SELECT place, id, imported_at, digest FROM receipts
            WHERE place > ? AND place <= ? ORDER BY place");
        let select = select.bind(workspace.place(done)).bind(workspace.place(last));
        let rows: Vec<(i64, String, i64, Vec<u8>)> = transaction.all(select).await?;

        let (count, mut updates) = (rows.len(), Vec::new());
        for ((place, id, time, digest), salt) in rows.into_iter().zip(salts(count)?) {
            let damaged = || Error::storage(format!("the row of the receipt {id:?} is damaged"));
            let opening = opening(&salt, &id, time).ok_or_else(damaged)?;
            let digest = Digest(digest.try_into().map_err(|_| damaged())?);
            let position = workspace.position(place);
            let index = appender.push(&Entry::receipt(digest, &opening), Some(position));
            updates.push([place.into(), appender.log.slot(index).into(), salt.to_vec().into()]);
        }
        let update = sql("UPDATE receipts SET slot = v.column2, salt = v.column3 FROM (VALUES ");
        transaction.run_on_rows(update, updates, ") AS v WHERE place = v.column1").await?;
        if last == positions {
            appender.push(&Entry::EndOfBackfill { time: Time::now().0.cast_unsigned() }, None);
        }
        let advance = sql("UPDATE logs SET backfilled = ? WHERE number = ?");
        let advance = advance.bind((last < positions).then_some(last)).bind(appender.log.number);
        transaction.run(advance).await?;
        let tree = appender.sign(&mut transaction).await?;
        self.logs.commit(transaction, &[tree]).await?;
        Ok(Some(count))
    }
}
