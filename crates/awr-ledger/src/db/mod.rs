//! The database under the ledger. All that differs between SQLite and PostgreSQL is in here.

mod connection;
mod dialect;
mod file;
mod location;
mod migrate;
mod sql;

use std::sync::Arc;
use std::time::Duration;

pub(crate) use connection::Connection;
pub(crate) use dialect::Dialect;
use file::DatabaseFile;
pub use location::{Location, Missing};
pub(crate) use sql::{Arg, Sql, sql};
use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::{AnyPool, ConnectOptions as _, Connection as _, Executor as _};
use tokio::sync::{Mutex, Semaphore, SemaphorePermit};

use crate::Error;

/// How long a request waits for a connection before it is told to try again.
const PATIENCE: Duration = Duration::from_secs(5);
const CHECKPOINT_DELAY: Duration = Duration::from_millis(20);
const CHECKPOINT: &str = "PRAGMA wal_checkpoint(TRUNCATE)";
const READERS: u32 = 8;
/// A broad search is slow, so searches leave some readers for everything else.
const SEARCHES: usize = 5;

/// Reads and writes have pools of their own, so that neither starves the other.
#[derive(Clone)]
pub(crate) struct Database {
    pub(crate) dialect: Dialect,
    readers: AnyPool,
    writers: AnyPool,
    searches: Arc<Semaphore>,
    file: Option<Arc<DatabaseFile>>,
    /// Held from a write until the checkpoint that follows it has ended.
    checkpointing: Arc<Mutex<()>>,
}

impl Database {
    pub(crate) async fn open(location: &Location, missing: Missing) -> Result<Self, Error> {
        sqlx::any::install_default_drivers();
        let (dialect, url, file) = match location {
            Location::Postgres(url) => (Dialect::Postgres, location::secured(url)?, None),
            Location::Sqlite(path) => {
                let file = DatabaseFile::open(path, missing)?;
                (Dialect::Sqlite, file.url(), Some(Arc::new(file)))
            }
        };
        let options = url.parse::<AnyConnectOptions>()?.disable_statement_logging();
        // A pool would hide the reason for a failed connection behind its timeout.
        let connecting = tokio::time::timeout(PATIENCE * 2, options.connect()).await;
        let mut first =
            connecting.map_err(|_| Error::storage("the database does not answer"))??;
        migrate::run(&mut first, dialect).await?;
        first.close().await?;

        let pool = |size| {
            AnyPoolOptions::new()
                .max_connections(size)
                .acquire_timeout(PATIENCE)
                .test_before_acquire(dialect == Dialect::Postgres)
                .after_connect(move |connection, _| {
                    Box::pin(async move { connection.execute(dialect.settings()).await.map(drop) })
                })
                .connect_lazy_with(options.clone())
        };
        let searches = Arc::new(Semaphore::new(SEARCHES));
        Ok(Self {
            dialect,
            searches,
            checkpointing: Arc::default(),
            readers: pool(READERS),
            writers: pool(dialect.writers()),
            file,
        })
    }

    pub(crate) async fn read(&self) -> Result<Connection, Error> {
        self.connect(&self.readers).await
    }

    pub(crate) async fn turn_to_search(&self) -> Result<SemaphorePermit<'_>, Error> {
        let turn = tokio::time::timeout(PATIENCE, self.searches.acquire()).await;
        turn.ok().and_then(Result::ok).ok_or(Error::Busy)
    }

    /// A transaction, which is rolled back unless it is committed.
    pub(crate) async fn write(&self) -> Result<Connection, Error> {
        let mut connection = self.connect(&self.writers).await?;
        if self.file.as_deref().is_some_and(DatabaseFile::needs_checkpoint) {
            connection.run(sql(CHECKPOINT)).await?;
        }
        self.checkpoint_soon();
        connection.begin().await
    }

    /// Copies SQLite's log into the database on another connection, where it holds up no commit.
    /// In a large ledger the pages are scattered, and a writer that did this would stall.
    fn checkpoint_soon(&self) {
        let idle = self.file.as_ref().and(self.checkpointing.clone().try_lock_owned().ok());
        let Some(turn) = idle else { return };
        let database = self.clone();
        tokio::spawn(async move {
            let _turn = turn;
            tokio::time::sleep(CHECKPOINT_DELAY).await;
            // If this fails, the log still has every commit, and the next write tries again.
            database.read().await?.run(sql("PRAGMA wal_checkpoint(PASSIVE)")).await
        });
    }

    /// Empties SQLite's write-ahead log, so that no file keeps what was just overwritten.
    pub(crate) async fn flush_log(&self) -> Result<(), Error> {
        if self.dialect == Dialect::Sqlite {
            self.connect(&self.writers).await?.run(sql(CHECKPOINT)).await?;
        }
        Ok(())
    }

    async fn connect(&self, pool: &AnyPool) -> Result<Connection, Error> {
        self.file.as_deref().map_or(Ok(()), DatabaseFile::check)?;
        Ok(Connection::new(pool.acquire().await?, self.dialect, self.file.clone()))
    }

    pub(crate) async fn close(&self) {
        for pool in [&self.readers, &self.writers] {
            // All that was acknowledged is on disk, so a silent database need not be waited for.
            let _ = tokio::time::timeout(PATIENCE, pool.close()).await;
        }
    }
}
