//! Each workspace's append-only Merkle log.
//!
//! An entry is appended, and the new tree signed, in the transaction that stores its receipt and
//! under the workspace's lock. Nothing leaves the process before that commits. So no crash and no
//! second replica can make a key sign two histories. Only a restore can, which [`guard`] is for.

mod append;
mod backfill;
mod guard;
mod keys;
mod proofs;
mod tree;

use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use append::Appender;
use awr_log::{LogKey, SignedCheckpoint};
pub(crate) use backfill::create;
pub use keys::LogSecret;
pub(crate) use proofs::opening;
pub use proofs::{At, Logged};
pub(crate) use tree::Tree;

use crate::db::{Connection, Sql, sql};
use crate::{Error, Ledger, Workspace};

/// A slot has its log's number above this many bits of index.
const INDEX_BITS: u32 = 40;

/// What the logs need from outside the database.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct LogOptions {
    /// What the origin of a new log starts with. The default is `awr.invalid`, or for a successor
    /// what the old log's starts with.
    pub origin_prefix: Option<String>,
    /// With it, the database alone can sign no checkpoint, from then on.
    pub secret: Option<LogSecret>,
    /// Where the size and root that each log signed last are noted, so that a restored database is
    /// noticed. The default for SQLite is `awr-checkpoints` beside the file. PostgreSQL has none.
    pub checkpoints: Option<PathBuf>,
}

/// What this process has of all logs.
#[derive(Clone)]
pub(crate) struct Logs {
    origin_prefix: Option<String>,
    keys: Arc<keys::Keys>,
    guard: Arc<guard::Guard>,
}

impl Logs {
    pub(crate) fn new(options: LogOptions) -> Self {
        Self {
            origin_prefix: options.origin_prefix,
            keys: Arc::new(keys::Keys::new(options.secret)),
            guard: Arc::new(guard::Guard::new(options.checkpoints)),
        }
    }
}

/// A log, as it was when it was read.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Log {
    number: i64,
    /// The last part of its origin.
    pub id: String,
    /// The key to pin, whose name is the origin.
    pub key: LogKey,
    /// Its newest checkpoint.
    pub checkpoint: SignedCheckpoint,
    /// The newest that witnesses cosigned, with their lines.
    pub witnessed: Option<SignedCheckpoint>,
    /// Why it signs nothing more, if it does not.
    pub halted: Option<String>,
    edge: Vec<u8>,
    backfilled: Option<i64>,
}

impl Log {
    /// Its number of entries.
    pub fn size(&self) -> u64 {
        self.checkpoint.unverified().size
    }

    /// The slot of the entry at `index`, which a client may have made up.
    pub(crate) fn slot(&self, index: u64) -> i64 {
        (self.number << INDEX_BITS) + index.min((1 << INDEX_BITS) - 1).cast_signed()
    }

    /// The index of the entry in `slot`, if that is one of this log's.
    pub(crate) fn index(&self, slot: i64) -> Option<u64> {
        (slot >> INDEX_BITS == self.number).then(|| index_in(slot))
    }

    pub(crate) async fn current(
        connection: &mut Connection,
        workspace: &Workspace,
    ) -> Result<Self, Error> {
        let condition = sql("workspace = ? ORDER BY number DESC LIMIT 1").bind(workspace.number);
        let found = Self::all(connection, condition).await?.pop();
        found.ok_or_else(|| Error::storage("the workspace's log is missing"))
    }

    async fn all(connection: &mut Connection, condition: Sql) -> Result<Vec<Self>, Error> {
        type Row =
            (i64, String, String, String, Option<String>, Option<String>, Vec<u8>, Option<i64>);
        let select = sql("SELECT number, id, vkey, checkpoint, witnessed, halted, edge, backfilled
            FROM logs WHERE ");
        let rows: Vec<Row> = connection.all(select.append(condition)).await?;
        let mut logs = Vec::new();
        for (number, id, vkey, checkpoint, witnessed, halted, edge, backfilled) in rows {
            let witnessed = witnessed.as_deref().map(SignedCheckpoint::parse).transpose();
            logs.push(Self {
                number,
                id,
                key: vkey.parse().map_err(Error::storage)?,
                checkpoint: SignedCheckpoint::parse(&checkpoint).map_err(Error::storage)?,
                witnessed: witnessed.map_err(Error::storage)?.filter(has_cosignature),
                halted,
                edge,
                backfilled,
            });
        }
        Ok(logs)
    }

    fn halt(&self, evidence: &str) -> Sql {
        let update = sql("UPDATE logs SET halted = COALESCE(halted, ?) WHERE number = ?");
        update.bind(evidence).bind(self.number)
    }
}

/// Whether a line follows the log's own. Only an auditor's policy can say whose it is.
fn has_cosignature(checkpoint: &SignedCheckpoint) -> bool {
    checkpoint.to_string().matches("\n— ").count() > 1
}

/// The index of the entry in `slot`, within its log.
pub(crate) fn index_in(slot: i64) -> u64 {
    slot.cast_unsigned() & ((1 << INDEX_BITS) - 1)
}

impl Ledger {
    /// The workspace's current log.
    ///
    /// # Errors
    /// The database failed.
    pub async fn log(&self, workspace: &Workspace) -> Result<Log, Error> {
        Log::current(&mut self.database.read().await?, workspace).await
    }

    /// The workspace's log with this id, which may have a successor by now.
    ///
    /// # Errors
    /// There is none.
    pub async fn log_by_id(&self, workspace: &Workspace, id: &str) -> Result<Log, Error> {
        // PostgreSQL refuses some text, which would pass for a failure of the database.
        if !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(Error::NotFound("log"));
        }
        let condition = sql("workspace = ? AND id = ?").bind(workspace.number).bind(id);
        let mut found = Log::all(&mut self.database.read().await?, condition).await?;
        found.pop().ok_or(Error::NotFound("log"))
    }

    /// The current log of every workspace.
    ///
    /// # Errors
    /// The database failed.
    pub async fn logs(&self) -> Result<Vec<Log>, Error> {
        Log::all(&mut self.database.read().await?, sql("seed IS NOT NULL ORDER BY number")).await
    }

    /// Stores `witnessed`, a checkpoint of `log` with cosignatures, unless a later one is there.
    ///
    /// # Errors
    /// The database failed.
    pub async fn set_witnessed(
        &self,
        log: &Log,
        witnessed: &SignedCheckpoint,
    ) -> Result<(), Error> {
        let size = witnessed.unverified().size.cast_signed();
        let update = sql("UPDATE logs SET witnessed = ?, witnessed_size = ?
            WHERE number = ? AND witnessed_size <= ?");
        let update = update.bind(witnessed.to_string()).bind(size).bind(log.number).bind(size);
        self.change([update]).await.map(drop)
    }

    /// Keeps every process from signing for `log` again, because `evidence` shows that its key has
    /// signed a tree which this database does not have.
    ///
    /// # Errors
    /// The database failed.
    pub async fn halt_log(&self, log: &Log, evidence: &str) -> Result<(), Error> {
        self.change([log.halt(evidence)]).await.map(drop)
    }
}
