//! Opening, copying and closing a ledger.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use tempfile::NamedTempFile;

use crate::db::{Database, Sql, sql};
use crate::import::{Queue, Writer};
use crate::log::Logs;
use crate::sealing::Sealers;
use crate::trust::Policies;
use crate::{Error, Lanes, Location, LogOptions, Missing, Trust};

/// A ledger on SQLite or PostgreSQL. Clones share its connections, and any number of processes
/// may open the same database.
///
/// Any method that reaches the database may fail with [`Error::Storage`].
#[derive(Clone)]
pub struct Ledger {
    pub(crate) database: Database,
    pub(crate) queue: Queue,
    pub(crate) policies: Policies,
    pub(crate) sealers: Sealers,
    pub(crate) logs: Logs,
    pub(crate) no_policy: Arc<Trust>,
    lanes: Lanes,
}

impl Ledger {
    /// Opens a ledger inside a Tokio runtime. It migrates the tables, indexes and logs what an
    /// earlier release stored, and makes the first sealing key.
    ///
    /// # Errors
    /// The database cannot be opened, or is [too new](Error::TooNew).
    pub async fn open(location: &Location, missing: Missing) -> Result<Self, Error> {
        Self::open_with(location, missing, LogOptions::default(), |_| {}).await
    }

    /// As [`open`](Self::open), with options for the logs. During an upgrade, `progress` is told
    /// again and again how many more receipts were indexed or logged.
    ///
    /// # Errors
    /// The database cannot be opened, or is [too new](Error::TooNew).
    pub async fn open_with(
        location: &Location,
        missing: Missing,
        mut options: LogOptions,
        mut progress: impl FnMut(usize),
    ) -> Result<Self, Error> {
        let database = Database::open(location, missing).await?;
        if let (None, Some(path)) = (&options.checkpoints, database.path()) {
            // A copy or a link under another name must meet the same notes.
            let file = path.canonicalize().map_err(Error::storage)?;
            options.checkpoints = Some(file.with_file_name("awr-checkpoints"));
        }
        let (policies, sealers, logs) =
            (Policies::default(), Sealers::default(), Logs::new(options));
        let queue = Queue::start(Writer {
            database: database.clone(),
            policies: policies.clone(),
            sealers: sealers.clone(),
            logs: logs.clone(),
        });
        let no_policy = Arc::new(Trust::none());
        let ledger =
            Self { database, queue, policies, sealers, logs, no_policy, lanes: Lanes::new() };
        ledger.finish_upgrade(&mut progress).await?;
        ledger.ensure_sealing_key().await?;
        ledger.mask_log_seeds().await?;
        ledger.start_logs(progress).await?;
        Ok(ledger)
    }

    /// Where costly work waits its turn.
    pub fn lanes(&self) -> &Lanes {
        &self.lanes
    }

    /// Checks that the tables can be read.
    ///
    /// # Errors
    /// They cannot.
    pub async fn ping(&self) -> Result<(), Error> {
        let count = sql("SELECT COUNT(*) FROM sealing_keys");
        self.database.read().await?.one::<(i64,)>(count).await.map(drop)
    }

    /// Copies the whole database, as it is at one moment, into a new file that only its owner can
    /// read. Imports go on meanwhile. The copy of SQLite is a ledger's file; that of PostgreSQL
    /// is `pg_dump`'s SQL.
    ///
    /// # Errors
    /// The file exists or cannot be written. No part of it is then left behind.
    pub async fn back_up(&self, path: &Path) -> Result<(), Error> {
        if path.symlink_metadata().is_ok() {
            return Err(Error::Invalid("the file exists, and will not be overwritten".into()));
        }
        let path = std::path::absolute(path).map_err(unwritable)?;
        let folder = path.parent().unwrap_or(&path);
        let copy = NamedTempFile::with_prefix_in(".awr-backup-", folder).map_err(unwritable)?;
        self.database.copy_into(copy.reopen().map_err(unwritable)?, copy.path()).await?;
        copy.as_file().sync_all().map_err(unwritable)?;
        copy.persist_noclobber(&path).map_err(|failure| unwritable(failure.error))?;
        if cfg!(unix) {
            File::open(folder).and_then(|folder| folder.sync_all()).map_err(unwritable)?;
        }
        Ok(())
    }

    /// Commits `statements` together, and returns how many rows they changed.
    pub(crate) async fn change<const N: usize>(&self, statements: [Sql; N]) -> Result<u64, Error> {
        let (mut transaction, mut changed) = (self.database.write().await?, 0);
        for statement in statements {
            changed += transaction.run(statement).await?;
        }
        transaction.commit().await.map(|()| changed)
    }

    /// Waits for the connections in use, and closes all. SQLite is then one file again.
    pub async fn close(&self) {
        self.database.close().await;
    }
}

fn unwritable(error: std::io::Error) -> Error {
    Error::Invalid(format!("the file cannot be written: {}", error.kind()))
}
