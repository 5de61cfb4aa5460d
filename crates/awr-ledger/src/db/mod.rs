//! The database under the ledger: SQLite or PostgreSQL, behind one kind of connection.

mod backup;
mod connection;
mod dialect;
mod file;
mod location;
mod migrate;
mod pool;
mod postgres;
mod sql;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use connection::Connection;
pub(crate) use dialect::Dialect;
use file::DatabaseFile;
pub use location::{Location, Missing};
use pool::{Pool, TIMEOUT};
use postgres::Address;
pub(crate) use sql::{Arg, Sql, sql};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions as _, Connection as _};
use tokio::sync::Mutex;
use tokio::time::timeout;

use crate::Error;

const CHECKPOINT_DELAY: Duration = Duration::from_millis(20);
const CHECKPOINT: &str = "PRAGMA wal_checkpoint(TRUNCATE)";
/// In KiB, as the minus tells SQLite. A commit that outgrows it writes some pages twice.
const WRITER_CACHE: &str = "-16384";
const READERS: u32 = 8;
/// SQLite has one writer at a time anyway.
const POSTGRES_WRITERS: u32 = 4;
/// Room for every count of rows that is inserted at once.
const PREPARED_STATEMENTS: usize = 200;

/// Reads and writes have pools of their own, so that neither starves the other.
#[derive(Clone)]
pub(crate) struct Database {
    pub(crate) dialect: Dialect,
    readers: Pool,
    writers: Pool,
    file: Option<Arc<DatabaseFile>>,
    address: Option<Arc<Address>>,
    /// Held from a write until the checkpoint that follows it has ended.
    checkpointing: Arc<Mutex<()>>,
}

impl Database {
    pub(crate) async fn open(location: &Location, missing: Missing) -> Result<Self, Error> {
        match location {
            Location::Sqlite(path) => Self::open_sqlite(path, missing).await,
            Location::Postgres(url) => Self::open_postgres(url).await,
        }
    }

    async fn open_sqlite(path: &Path, missing: Missing) -> Result<Self, Error> {
        let file = DatabaseFile::open(path, missing)?;
        let options = SqliteConnectOptions::new()
            .filename(file.path())
            .statement_cache_capacity(PREPARED_STATEMENTS)
            .row_buffer_size(1024)
            .disable_statement_logging();
        let mut first = options.connect().await.map_err(Error::driver)?;
        migrate::sqlite(&mut first).await?;
        first.close().await.map_err(Error::driver)?;
        Ok(Self {
            dialect: Dialect::Sqlite,
            readers: Pool::sqlite(options.clone(), READERS),
            writers: Pool::sqlite(options.pragma("cache_size", WRITER_CACHE), 1),
            file: Some(Arc::new(file)),
            address: None,
            checkpointing: Arc::default(),
        })
    }

    async fn open_postgres(url: &str) -> Result<Self, Error> {
        let address = Address::from_environment(url)?;
        let options = address.options()?;
        // A pool would hide the reason for a failed connection behind its timeout.
        let Ok(first) = timeout(TIMEOUT * 2, options.connect()).await else {
            return Err(Error::storage("the database does not answer"));
        };
        let mut first = first.map_err(Error::driver)?;
        migrate::postgres(&mut first).await?;
        first.close().await.map_err(Error::driver)?;
        Ok(Self {
            dialect: Dialect::Postgres,
            readers: Pool::postgres(&options, READERS),
            writers: Pool::postgres(&options, POSTGRES_WRITERS),
            file: None,
            address: Some(Arc::new(address)),
            checkpointing: Arc::default(),
        })
    }

    /// SQLite's file.
    pub(crate) fn path(&self) -> Option<&Path> {
        self.file.as_deref().map(DatabaseFile::path)
    }

    pub(crate) async fn read(&self) -> Result<Connection, Error> {
        self.connect(&self.readers).await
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
        let Some(lock) = idle else { return };
        let database = self.clone();
        tokio::spawn(async move {
            let _lock = lock;
            tokio::time::sleep(CHECKPOINT_DELAY).await;
            // If this fails, the log still has every commit, and the next write tries again.
            database.read().await?.run(sql("PRAGMA wal_checkpoint(PASSIVE)")).await
        });
    }

    /// Empties SQLite's write-ahead log, so that no file keeps what was just overwritten. It gives
    /// `false` if a reader was in the way for some seconds.
    pub(crate) async fn flush_log(&self) -> Result<bool, Error> {
        if self.dialect == Dialect::Postgres {
            return Ok(true);
        }
        let started = std::time::Instant::now();
        // Another checkpoint makes this one give up at once, where a reader is waited for.
        while started.elapsed() < TIMEOUT {
            let mut connection = self.connect(&self.writers).await?;
            let (busy, ..): (i64, i64, i64) = connection.one(sql(CHECKPOINT)).await?;
            if busy == 0 {
                return Ok(true);
            }
            tokio::time::sleep(CHECKPOINT_DELAY).await;
        }
        Ok(false)
    }

    /// Leaves nothing that was deleted in SQLite's files. Its search index only marks a row as
    /// deleted, and pages that were split or freed keep old bytes, whatever `secure_delete` says.
    pub(crate) async fn scrub(&self) -> Result<(), Error> {
        if self.dialect == Dialect::Postgres {
            return Ok(());
        }
        let mut connection = self.connect(&self.writers).await?;
        for statement in [
            "INSERT INTO search_terms (search_terms) VALUES ('optimize')",
            // The copy that VACUUM makes is as large as the ledger.
            "PRAGMA temp_store = FILE",
            "VACUUM",
            "PRAGMA temp_store = MEMORY",
        ] {
            connection.run(sql(statement)).await?;
        }
        drop(connection);
        match self.flush_log().await? {
            true => Ok(()),
            false => Err(Error::Invalid("another program is still reading the old pages".into())),
        }
    }

    async fn connect(&self, pool: &Pool) -> Result<Connection, Error> {
        self.file.as_deref().map_or(Ok(()), DatabaseFile::check)?;
        // Unboxed, this large future would be part of every request's, and be copied with it.
        let pooled = Box::pin(pool.acquire()).await?;
        Ok(Connection::new(pooled, self.dialect, self.file.clone()))
    }

    pub(crate) async fn close(&self) {
        for pool in [&self.readers, &self.writers] {
            // All that was acknowledged is on disk, so a silent database need not be waited for.
            let _ = timeout(TIMEOUT, pool.close()).await;
        }
    }
}
